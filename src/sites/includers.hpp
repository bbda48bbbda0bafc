// Finds who else includes a header, in the whole project that it belongs to.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "src/io/filesystem.hpp"

namespace cli::sites {

bool is_source(const fs::path& path);
bool is_header(const fs::path& path);

/// The root of the git repository that holds the file, or else the nearest folder that holds both
/// it and the working folder. Both are canonical.
fs::path project_of(const fs::path& file);

/// The Python package or the CUDA toolkit that holds the file. Empty if none does.
fs::path installation_of(const fs::path& file);

class include_index {
 public:
  explicit include_index(const fs::path& project);

  /// Those that include a file of that name, directly or not. Namesakes count too.
  std::set<fs::path> includers_of(const fs::path& header) const;

  const std::vector<fs::path>& files() const { return files_; }

 private:
  std::vector<fs::path> files_;
  std::multimap<std::string, fs::path> by_included_name_;
};

}  // namespace cli::sites
