#pragma once

#include "src/splitting/sass_instruction.hpp"

namespace cli::splitting {

/// Gives the exact meaning of the integer instructions that compilers build indices from. Returns
/// false, having assigned nothing, for any other instruction or form.
bool translate_exactly(sass_instruction& step);

}  // namespace cli::splitting
