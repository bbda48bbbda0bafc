// The functions and macros that launch a kernel: CUDA's own, and those that the user names.
#pragma once

#include <optional>
#include <string>

#include "src/sites/syntax.hpp"

namespace cli::sites {

class source_tree;

/// Its numbers are the places of arguments.
struct launcher {
  std::string name;
  std::size_t kernel = 0;
  std::optional<std::size_t> grid;
  std::optional<std::size_t> block;
  std::optional<std::size_t> shared_bytes;
  std::optional<std::size_t> configuration;  ///< A pointer to a cudaLaunchConfig_t.
};

const std::vector<launcher>& cuda_launchers();

/// The NAME of `NAME` or `NAME(stream, kernel, grid, block)`.
std::string name_of_launcher(const std::string& given);

/// Without a list, the roles are read from the names in its declaration. Throws std::runtime_error.
launcher launcher_from(const std::string& given, const source_tree& sources);

}  // namespace cli::sites
