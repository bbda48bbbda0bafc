// Finds loops that can wait for another thread.
//
// The warps of a block run at the same time, so one may wait for another's write. Once they are in
// different blocks, the waiting ones can fill the GPU before the others have started.
#pragma once

#include "src/analysis/flow_graph.hpp"
#include "src/analysis/program.hpp"

namespace cli::analysis {

constexpr const char* waits_for_a_write = "has a loop that can wait for another thread's write";

/// Throws not_splittable if it cannot tell.
bool may_wait(const program& kernel, const flow_graph& graph);

}  // namespace cli::analysis
