// Finds the line of source that made a launch.
#pragma once

#include <map>
#include <memory>

#include "src/io/subprocess.hpp"

namespace cli::run {

/// A return address, as an offset into a program or library.
struct caller {
  std::string file;
  std::uint64_t offset = 0;
};

/// The file of the first that is not CUDA's own. The innermost comes first.
std::string calling_library(const std::vector<caller>& callers);

class source_lines {
 public:
  /// file:line, or nothing.
  std::string launch_site(const std::vector<caller>& callers, const std::string& symbol);

 private:
  /// addr2line takes long to start on a large file, so each file's stays. Null where it has no use.
  std::map<std::string, std::unique_ptr<subprocess>> readers_;
};

}  // namespace cli::run
