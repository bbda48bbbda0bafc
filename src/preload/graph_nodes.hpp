// A program that reads a kernel node back must see the shape that it asked for, though the node
// holds the split one. Nodes are cloned, embedded and destroyed in many ways, so the mark of a
// split travels in the node itself. A kernel that can be split uses no shared memory, and its node
// is given a small, odd number of bytes of it, which names the block that was asked for.
#pragma once

#include <optional>

#include "src/preload/cuda.hpp"

namespace preload {

/// The bytes that mark this split. Nothing if it cannot be marked, and then it must not be split.
std::optional<unsigned> mark_of_split(handle function, launchfit::dims asked,
                                      launchfit::dims block) noexcept;

/// Returns whether the node was split.
bool restore_asked_shape(kernel_node& node) noexcept;

}  // namespace preload
