#include "src/migrate/other_compilers.hpp"

#include "src/io/open_file.hpp"

namespace cli::migrate {
namespace {

using sites::node;

/// By its words, as in USE_ROCM, hip/hip_runtime.h or __MUSACC__.
std::string platform_named_in(std::string_view text) {
  const std::string lower = lower_case(std::string(text));
  constexpr const char* letters = "abcdefghijklmnopqrstuvwxyz";
  for (std::size_t at = 0, end = 0;
       (at = lower.find_first_of(letters, end)) != std::string::npos;) {
    end = lower.find_first_not_of(letters, at);
    const std::string_view word = std::string_view(lower).substr(at, end - at);
    if (sites::is_among(word, {"hip", "hipcc", "hipify", "rocm"})) return "HIP";
    if (sites::is_among(word, {"musa", "musacc", "mcc"})) return "MUSA";
  }
  return "";
}

std::string_view first_line_of(const node& directive) {
  return directive.text().substr(0, directive.text().find('\n'));
}

bool is_for_host(const fs::path& path) {
  return !sites::is_header(path) && path.extension() != ".cu";
}

}  // namespace

other_compiler other_compilers::of(const sites::site& at) {
  for (const sites::placement& where : at.placements) {
    const sites::unit& within = where.scope->in_unit();
    const auto [known, is_new] = by_unit_.try_emplace(&within);
    if (is_new) known->second = of_unit(within);
    if (!known->second.name.empty()) return known->second;
  }
  return host_compiler_of(at);
}

other_compiler other_compilers::of_unit(const sites::unit& within) const {
  std::map<std::string, std::string> platforms;  // By file, so that the answer is always the same.
  for (const auto& each : sources_->included_by(within.main_file(), within.flags()).conditions) {
    for (const node* directive : each.first->directives()) {
      const bool may_tell = sites::is_conditional(*directive) || directive->is("preproc_include");
      const std::string platform = may_tell ? platform_named_in(first_line_of(*directive)) : "";
      if (!platform.empty()) platforms.emplace(each.first->path(), platform);
    }
  }
  if (!platforms.empty()) return {platforms.begin()->second, platforms.begin()->first};
  const fs::path path = fs::canonical(within.main_file().path());
  return of_build_files(path.parent_path(), sites::project_of(path));
}

/// PyTorch's extensions and others are translated for HIP as they are built, and their sources need
/// not show it.
other_compiler other_compilers::of_build_files(const fs::path& folder, const fs::path& project) {
  for (fs::path each = folder; is_inside(each, project) || each == project;
       each = each.parent_path()) {
    for (const char* name : {"setup.py", "CMakeLists.txt", "Makefile", "meson.build"}) {
      std::string text;
      if (fs::is_regular_file(each / name)) read_whole_file(each / name, text);
      const std::string platform = platform_named_in(text);
      if (!platform.empty()) return {platform, as_shown(each / name)};
    }
    if (each == each.root_path()) break;
  }
  return {};
}

/// Such a compiler must not see the <<<>>>, so that is in a macro or under an #if.
other_compiler other_compilers::host_compiler_of(const sites::site& at) const {
  const bool may_be_unseen =
      at.call->inside({"preproc_arg"}) != nullptr || sites::condition_around(*at.call) != nullptr;
  for (const node* above = at.call; above != nullptr; above = above->parent) {
    if (sites::is_conditional(*above) &&
        matches_any(std::string(first_line_of(*above)), {"*__@(CUDACC|NVCC)__*"}))
      return {"a host compiler", at.file->path()};
  }
  if (!may_be_unseen) return {};
  std::set<fs::path> users{at.file->path()};
  if (sites::is_header(at.file->path()))
    users = sources_->project_around(*at.file).includers_of(at.file->path());
  const auto user = std::find_if(users.begin(), users.end(), is_for_host);
  return user != users.end() ? other_compiler{"a host compiler", as_shown(*user)}
                             : other_compiler();
}

}  // namespace cli::migrate
