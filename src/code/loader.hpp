#pragma once

#include <string>

namespace cli {

/// A GPU and its driver, as far as they decide which of a module's pieces runs.
struct loader {
  int sm = 0;                   ///< 0 stands for every GPU.
  bool may_prefer_ptx = false;  ///< The driver was told to compile PTX in place of machine code.
  int virtual_sm = 0;           ///< Of the code that it loaded, if it says.

  std::string as_key() const {
    return "sm_" + std::to_string(sm) + " compute_" + std::to_string(virtual_sm) +
           (may_prefer_ptx ? " PTX" : "");
  }
};

}  // namespace cli
