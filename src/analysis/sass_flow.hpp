#pragma once

#include "src/analysis/sass_instruction.hpp"

namespace cli::analysis {

/// Translates a branch, a call, a return or an exit. Returns false for any other opcode.
bool translate_flow(sass_instruction& step);

}  // namespace cli::analysis
