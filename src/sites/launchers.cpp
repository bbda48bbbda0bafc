#include "src/sites/launchers.hpp"

#include <launchfit/model/text.hpp>
#include <stdexcept>

#include "src/sites/source_tree.hpp"

namespace cli::sites {
namespace {

/// The first that fits a role takes it.
std::optional<launcher> with_roles_of(const std::string& name,
                                      const std::vector<std::string_view>& parameters) {
  launcher made{name};
  std::optional<std::size_t> kernel;
  for (std::size_t index = parameters.size(); index-- > 0;) {
    const std::string word = lower_case(std::string(parameters[index]));
    if (matches_any(word, {"*@(shared|smem|shmem)*"})) {
      made.shared_bytes = index;
    } else if (matches_any(word, {"*grid*", "*blocks", "num?(_)blocks*"})) {
      made.grid = index;
    } else if (matches_any(word, {"*@(block|thread)*"})) {
      made.block = index;
    } else if (matches_any(word, {"*@(kernel|func)*", "@(k|f|fn)"})) {
      kernel = index;
    }
  }
  if (!kernel || !made.block) return {};
  made.kernel = *kernel;
  return made;
}

/// Of each macro and function of that name.
std::vector<std::vector<std::string_view>> parameters_of(const std::string& name,
                                                         const source_tree& sources) {
  std::vector<std::vector<std::string_view>> lists;
  for (const source_file* file : sources.files_that_mention(name)) {
    for (const node& each : file->root()) {
      if (each.size != 1 || each.text() != name) continue;
      if (each.parent->is("preproc_function_def"))
        lists.push_back(items_of_list(each.parent->text_of("parameters")));
      if (const node* const list = parameter_list_of(each)) {
        lists.emplace_back();
        for (const node* parameter : parameters_in(*list))
          lists.back().push_back(name_of_parameter(*parameter));
      }
    }
  }
  return lists;
}

}  // namespace

const std::vector<launcher>& cuda_launchers() {
  static const std::vector<launcher> all{{"cudaLaunchKernel", 0, 1, 2, 4},
                                         {"cudaLaunchCooperativeKernel", 0, 1, 2, 4},
                                         {"cudaLaunchKernelEx", 1, {}, {}, {}, 0},
                                         {"cudaLaunchKernelExC", 1, {}, {}, {}, 0},
                                         {"cuLaunchKernel", 0},
                                         {"cuLaunchCooperativeKernel", 0},
                                         {"cuLaunchKernelEx", 1},
                                         {"cudaGraphAddKernelNode", 4},
                                         {"cuGraphAddKernelNode", 4},
                                         {"cudaGraphKernelNodeSetParams", 1},
                                         {"cudaGraphExecKernelNodeSetParams", 2}};
  return all;
}

std::string name_of_launcher(const std::string& given) {
  std::string name = trimmed(given.substr(0, given.find('(')));
  name.erase(0, name.rfind(':') + 1);
  if (!matches_any(name, {"[A-Za-z_]*([A-Za-z0-9_])"}))
    throw std::runtime_error("--launcher " + printable(given) + " does not start with a name.");
  return name;
}

launcher launcher_from(const std::string& given, const source_tree& sources) {
  const std::string name = name_of_launcher(given);
  const std::string example = "--launcher '" + name + "(kernel, grid, block, shared)'";
  if (sources.files_that_mention(name).empty())
    throw std::runtime_error("--launcher names " + name + ", which no source mentions.");
  const std::vector<std::vector<std::string_view>> lists =
      holds(given, "(")
          ? std::vector(1, items_of_list(std::string_view(given).substr(given.find('('))))
          : parameters_of(name, sources);
  std::optional<launcher> found;
  for (const std::vector<std::string_view>& list : lists) {
    const std::optional<launcher> made = with_roles_of(name, list);
    if (made && found &&
        std::tie(made->kernel, made->block, made->shared_bytes) !=
            std::tie(found->kernel, found->block, found->shared_bytes))
      throw std::runtime_error(launchfit::detail::text(
          {"The overloads of ", name, " differ. Say which is meant, as in ", example, "."}));
    if (made) found = made;
  }
  if (!found) {
    throw std::runtime_error("Cannot tell which arguments of " + name +
                             " are the kernel and the block. List them in order, as in " + example +
                             ".");
  }
  return *found;
}

}  // namespace cli::sites
