// Finds out whether a compiler other than nvcc builds a site's file too, since launchfit's header
// would break that build.
#pragma once

#include "src/sites/find_sites.hpp"

namespace cli::migrate {

struct other_compiler {
  std::string name;      ///< HIP, MUSA or "a host compiler". Empty if there is no sign of one.
  std::string evidence;  ///< The file that shows it.
};

class other_compilers {
 public:
  explicit other_compilers(const sites::source_tree& sources) : sources_(&sources) {}

  other_compiler of(const sites::site& at);

 private:
  other_compiler of_unit(const sites::unit& within) const;
  static other_compiler of_build_files(const fs::path& folder, const fs::path& project);
  other_compiler host_compiler_of(const sites::site& at) const;

  const sites::source_tree* sources_;
  std::map<const sites::unit*, other_compiler> by_unit_;
};

}  // namespace cli::migrate
