#pragma once

#include "src/splitting/sass_instruction.hpp"

namespace cli::splitting {

/// Translates a branch, a call, a return or an exit. Returns false for any other opcode.
bool translate_flow(sass_instruction& step);

/// Appends what stands for assert and printf, which is where every call through a register leads.
void add_builtins(program& kernel);

}  // namespace cli::splitting
