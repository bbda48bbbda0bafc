// Tells a compare-and-swap that is tried again from one that waits, as a lock's does.
#pragma once

#include "src/splitting/flow_graph.hpp"
#include "src/splitting/program.hpp"

namespace cli::splitting {

/// Whether the loop is shown to end in its second round, if no other thread writes meanwhile.
/// `watches` marks the nodes that would see such a write.
bool ends_if_left_alone(const program& kernel, const loop& body, const std::vector<bool>& watches);

}  // namespace cli::splitting
