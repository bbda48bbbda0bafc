#include "src/sites/includers.hpp"

#include <fstream>
#include <vector>

#include "src/io/strings.hpp"

namespace cli::sites {
namespace {

bool holds_python_packages(const fs::path& folder) {
  return matches_any(folder.filename(), {"@(site|dist)-packages"});
}

}  // namespace

bool is_source(const fs::path& path) {
  return matches_any(path.extension(), {".@(cu|cuh|cuinc|h|hh|hpp|hxx|inc|inl|tpp|cc|cpp|cxx)"});
}

bool is_header(const fs::path& path) {
  return !matches_any(path.extension(), {".@(cu|cc|cpp|cxx)"});
}

fs::path project_of(const fs::path& file) {
  for (fs::path folder = file.parent_path(); folder != folder.root_path();
       folder = folder.parent_path()) {
    if (fs::exists(folder / ".git")) return folder;
  }
  const fs::path here = fs::current_path();
  fs::path common;
  for (auto a = file.begin(), b = here.begin(); a != file.end() && b != here.end() && *a == *b;
       ++a, ++b)
    common /= *a;
  return common != common.root_path() ? common : file.parent_path();
}

fs::path installation_of(const fs::path& file) {
  for (fs::path folder = file.parent_path(); folder != folder.root_path();
       folder = folder.parent_path()) {
    if (holds_python_packages(folder.parent_path()) || fs::exists(folder / "cuda_runtime_api.h"))
      return folder;
  }
  return {};
}

include_index::include_index(const fs::path& project) {
  std::error_code error;
  for (fs::recursive_directory_iterator
           each(project, fs::directory_options::skip_permission_denied),
       end;
       each != end; ++each) {
    if (is_hidden(each->path()) || holds_python_packages(each->path()))
      each.disable_recursion_pending();
    if (!is_source(each->path()) || !fs::is_regular_file(each->path(), error)) continue;
    files_.push_back(fs::canonical(each->path()));
    std::ifstream text(each->path());
    for (std::string line; std::getline(text, line);) {
      const std::size_t open = line.find_first_of("\"<");
      if (open == std::string::npos || !holds(line.substr(0, open), "include")) continue;
      const fs::path name = line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
      by_included_name_.emplace(name.filename(), files_.back());
    }
  }
}

std::set<fs::path> include_index::includers_of(const fs::path& header) const {
  std::set<fs::path> found;
  for (std::vector<fs::path> waiting{header}; !waiting.empty();) {
    const auto [first, last] = by_included_name_.equal_range(waiting.back().filename());
    waiting.pop_back();
    for (auto each = first; each != last; ++each) {
      if (found.insert(each->second).second) waiting.push_back(each->second);
    }
  }
  return found;
}

}  // namespace cli::sites
