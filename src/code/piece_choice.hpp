// Which of a module's pieces a GPU runs.
#pragma once

#include <algorithm>

#include "src/code/loader.hpp"
#include "src/code/module.hpp"

namespace cli {

/// The driver takes the latest machine code that runs, and otherwise compiles the latest PTX. Where
/// that choice is not certain, all that it might take are returned.
inline std::vector<const code_piece*> pieces_that_may_run(const code_module& module,
                                                          const loader& gpu) {
  const auto is_cubin = [](const code_piece& piece) {
    return piece.kind == piece_kind::machine_code;
  };
  const auto surely_runs = [&](const code_piece& piece) {
    return is_cubin(piece) && runs_machine_code(gpu.sm, piece.target);
  };
  const auto may_run = [&](const code_piece& piece) {
    return is_cubin(piece) && may_run_machine_code(gpu.sm, piece.target);
  };
  const auto compiles = [&](const code_piece& piece) {
    return piece.kind == piece_kind::ptx && compiles_ptx(gpu.sm, piece.target);
  };
  const auto latest = [&](const auto& serves) {
    int sm = 0;
    for (const code_piece& piece : module.pieces)
      sm = std::max(sm, serves(piece) ? piece.target.sm : 0);
    return sm;
  };
  const int cubin_sm = latest(surely_runs);
  const int ptx_sm = latest(compiles);

  // A driver also turns to PTX for reasons of its own, as when the machine code is too new for it.
  const bool may_compile = cubin_sm == 0 || gpu.may_prefer_ptx;
  const auto may_be_taken = [&](const code_piece& piece) {
    const int sm = piece.target.sm;
    switch (piece.kind) {
      case piece_kind::machine_code: return may_run(piece) && sm >= cubin_sm;
      case piece_kind::ptx:
        return compiles(piece) &&
               ((may_compile && sm == ptx_sm) || (sm == gpu.virtual_sm && sm != cubin_sm));
      case piece_kind::unknown: return sm <= gpu.sm && (sm > cubin_sm || may_compile);
      default: return true;
    }
  };

  std::vector<const code_piece*> chosen;
  for (const code_piece& piece : module.pieces) {
    // LTO code is for the linker, and what that makes of it is another module.
    if (piece.kind != piece_kind::lto && (gpu.sm == 0 || may_be_taken(piece)))
      chosen.push_back(&piece);
  }
  return chosen;
}

}  // namespace cli
