// Writes a twin's PTX. It is the kernel's own, but for these changes:
//
//   - It takes a twin_argument after its own arguments, and then, if it uses variables of its
//     module, their addresses in the original. So its text is the same in every run, and the
//     driver's cache can keep its machine code. Constants are read as global memory.
//   - If it is renumbered, ordinary registers take the place of %tid and the others.
//   - Functions cannot read a kernel's parameters, so they are passed those registers and
//   addresses.
//   - If it is bounded, it has new launch bounds.
#pragma once

#include "src/protocol/messages.hpp"

namespace cli::twins {

/// `excerpt` has one kernel. Throws std::runtime_error if it cannot be read.
protocol::twin_code twin_of(std::string_view excerpt, const twin_spec& spec);

}  // namespace cli::twins
