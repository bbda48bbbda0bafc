// Static kernels of several source files may have one symbol.
#pragma once

#include "src/code/inventory.hpp"

namespace cli {

/// Gives each module's copy of a kernel an entry of its own, whose key is the symbol, an @ and the
/// module's number.
inline void keep_namesakes_apart(inventory& code) {
  std::map<std::string, kernel_code> apart;
  for (auto& [symbol, all] : code.kernels) {
    if (all.modules.size() < 2) {
      apart[symbol] = std::move(all);
      continue;
    }
    for (const std::size_t module : all.modules) {
      kernel_code& own = apart[symbol + '@' + std::to_string(module)];
      own.modules = {module};
      own.first_file = code.modules[module].input;
      for (const kernel_build& build : all.builds) {
        if (build.module.value_or(module) == module) own.builds.push_back(build);
      }
      for (const code_piece& piece : code.modules[module].pieces) {
        if (piece.kind == piece_kind::ptx) own.ptx.insert(piece.target);
      }
    }
  }
  code.kernels = std::move(apart);
}

}  // namespace cli
