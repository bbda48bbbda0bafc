// A program that reads a kernel node back must see the shape that it asked for, though the node
// holds another. Nodes are cloned, embedded and destroyed in many ways, so what was asked for
// travels in the node itself. A twin has it among its arguments. A kernel that is split or shrunk
// is given a few more bytes of dynamic shared memory, an odd number in all, which name the change.
#pragma once

#include "src/preload/launch.hpp"
#include "src/remedy/remedy.hpp"

namespace preload {

/// Sets the shared memory of `mended`. False if it cannot be marked, and then it must not be
/// launched.
bool mark_node(const launch& asked, cli::remedy::kind_type kind, launch& mended);

/// Returns whether the node held a remedy. Newer nodes also have a `library_kernel`.
bool restore_asked_launch(kernel_node& node, handle* library_kernel = nullptr) noexcept;

}  // namespace preload
