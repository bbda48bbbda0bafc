// Decides whether a kernel does the same in smaller blocks.
//
// It follows one thread through every path, in any two shapes at once. Each branch, address and
// stored value must be shown to be the same in both. Then the thread takes the same path and has
// the same effects, and so what it loads is the same too.
#pragma once

#include "src/remedy/split_verdict.hpp"
#include "src/splitting/program.hpp"

namespace cli::splitting {

split_verdict judge(const program& kernel);

}  // namespace cli::splitting
