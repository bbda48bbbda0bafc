// Finds loops that can wait for another thread.
//
// The warps of a block run at the same time, so one may wait for another's write. Once they are in
// different blocks, the waiting ones can fill the GPU before the others have started.
#pragma once

#include "src/splitting/flow_graph.hpp"
#include "src/splitting/program.hpp"

namespace cli::splitting {

/// Throws not_splittable if it cannot tell.
bool may_wait(const program& kernel, const flow_graph& graph);

}  // namespace cli::splitting
