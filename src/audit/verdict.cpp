#include "src/audit/verdict.hpp"

#include <algorithm>
#include <functional>
#include <launchfit/planner/kernel_name.hpp>
#include <sstream>

namespace cli {
namespace {

namespace lf = launchfit;
using lf::detail::text;

bool has_ptx_for(int gpu_sm, const std::set<architecture>& ptx) {
  return std::any_of(ptx.begin(), ptx.end(),
                     [&](architecture each) { return compiles_ptx(gpu_sm, each); });
}

bool is_worse(const finding& a, const finding& b) {
  const auto rank = [](const finding& item) {
    return std::make_tuple(item.result, item.max_block,
                           item.build ? -item.build->resources.registers : 0, std::cref(item.name),
                           -item.block.x, -item.block.y);
  };
  return rank(a) < rank(b);
}

std::string list(const std::set<architecture>& targets) {
  std::string names;
  for (const architecture& each : targets) names += text({names.empty() ? "" : ", ", each.name()});
  return names;
}

const char* why_none_serves(int sm, const std::set<architecture>& built) {
  const char* why = "";
  for (const architecture& each : built) {
    if (depends_on_driver(sm, each)) {
      return sm == 87
                 ? " (whether an Orin runs sm_80 and sm_86 depends on the driver: PyTorch's "
                   "source allows it from CUDA 13.2)"
                 : " (which of the two Thor runs depends on the driver: CUDA 13 renamed sm_101 "
                   "to sm_110)";
    }
    if (is_tegra(sm) && each.sm / 10 == sm / 10 && each.sm < sm)
      why = " (a Tegra runs only its own)";
  }
  return why;
}

}  // namespace

bool runs_build(int gpu_sm, const kernel_build& build) {
  return build.origin != code_origin::compiled_ptx && runs_machine_code(gpu_sm, build.target);
}

bool may_load(int gpu_sm, const kernel_code& code) {
  const auto serves = [&](const kernel_build& build) {
    return runs_build(gpu_sm, build) || build.target.sm == 0 ||
           depends_on_driver(gpu_sm, build.target);
  };
  return has_ptx_for(gpu_sm, code.ptx) ||
         std::any_of(code.builds.begin(), code.builds.end(), serves);
}

std::vector<kernel_build> builds_for(int gpu_sm, const kernel_code& code) {
  const auto rank = [&](const kernel_build& build) {
    return std::make_tuple(!runs_build(gpu_sm, build), !depends_on_driver(gpu_sm, build.target),
                           std::abs(gpu_sm - build.target.sm), build.target.sm,
                           build.target.suffix != 'a', build.origin);
  };
  const auto best =
      std::min_element(code.builds.begin(), code.builds.end(),
                       [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  std::vector<kernel_build> chosen;
  for (kernel_build build : code.builds) {
    // A link that names no architecture may be the one that made ptxas's figures obsolete.
    if (build.target.sm == 0 && best->origin == code_origin::log) chosen.push_back(build);
    // A garbled copy beside a clean one might be the one that fails.
    const bool doubted = best->is_from_log() && build.origin == code_origin::garbled_log &&
                         build.target == best->target;
    if (rank(build) != rank(*best) && !doubted) continue;
    for (const kernel_build& logged : code.builds) {
      const bool same =
          logged.target == build.target && logged.resources.registers == build.resources.registers;
      if (same && !build.spill_bytes) build.spill_bytes = logged.spill_bytes;
    }
    chosen.push_back(build);
  }
  return chosen;
}

lf::kernel_resources estimated_for(const lf::device_limits& gpu, const kernel_build& build) {
  lf::kernel_resources kernel = build.resources;
  if (build.launch_bounds) {
    kernel.registers =
        std::min(kernel.registers, lf::detail::most_registers_for(gpu, kernel.max_threads));
  }
  if (gpu.sm < 90) kernel.cluster = {0, 0, 0};
  return kernel;
}

void judge(const lf::device_limits& gpu, const lf::kernel_resources& resources,
           const lf::work& work, bool figures_are_final, finding& item) {
  const lf::result<lf::launch_plan> plan =
      lf::try_plan(gpu, resources, work.shared(item.dynamic_shared_bytes));
  item.max_block = largest_block(gpu, resources, item.dynamic_shared_bytes);
  item.resources = resources;
  if (plan.ok()) {
    item.block = plan->block;
    item.result = figures_are_final ? outcome::fits : outcome::likely_fits;
    return;
  }
  item.result = figures_are_final ? outcome::fails : outcome::likely_fails;
  std::istringstream lines(plan.message());  // What, why, and the fix.
  std::getline(lines, item.cause);
  std::getline(lines, item.cause);
  std::getline(lines, item.fix);
}

void advise_a_user(finding& item) {
  if (!item.fix.empty())
    item.fix = "Use a build made for this GPU, or tell its authors. If you build it: " + item.fix;
}

finding named(const std::string& key) {
  finding item;
  item.symbol = symbol_of(key);
  item.name = lf::detail::demangle(item.symbol);
  return item;
}

finding worst_of(const std::vector<finding>& findings) {
  return *std::min_element(findings.begin(), findings.end(), is_worse);
}

void sort_worst_first(device_findings& all) {
  std::sort(all.findings.begin(), all.findings.end(), is_worse);
  std::sort(all.of_libraries.begin(), all.of_libraries.end(), is_worse);
}

std::string compile_advice(int sm) {
  return text({"Compile with -gencode arch=compute_", sm, ",code=sm_", sm});
}

std::vector<std::string> notes_on_missing_code(int sm, const inventory& code) {
  std::vector<std::string> notes;
  for (const audited_file& file : code.files) {
    const std::set<architecture>& built = file.machine_code;
    const auto runs = [&](architecture each) { return runs_machine_code(sm, each); };
    if (built.count(architecture()) != 0) {
      notes.push_back(file.path +
                      " names no architecture for some kernels, so they are estimates.");
      continue;
    }
    if (!file.has_code() || std::any_of(built.begin(), built.end(), runs)) continue;
    notes.push_back(
        text({file.path, " has no machine code for sm_", sm,
              built.empty() ? "" : ", only for " + list(built), why_none_serves(sm, built),
              has_ptx_for(sm, file.ptx) ? "; the driver would compile its PTX. " : ". ",
              file.is_packaged ? "Audit the board's own build" : compile_advice(sm),
              " for a verdict."}));
  }
  return notes;
}

}  // namespace cli
