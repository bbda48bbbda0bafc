#pragma once

#include <string>
#include <vector>

namespace cli::sites {

/// Which sources to read, and how they are compiled.
struct source_options {
  std::vector<std::string> paths;
  std::vector<std::string> flags;      ///< The compiler's.
  std::string compile_commands;        ///< If empty, it is looked for.
  std::vector<std::string> launchers;  ///< The project's own, as --launcher gives them.
};

}  // namespace cli::sites
