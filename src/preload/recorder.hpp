// Counts launches by kernel, block and calling code, for --record.
#pragma once

#include "src/preload/launch.hpp"
#include "src/preload/registry.hpp"

namespace preload {

/// Returns false if the trace is full, or cannot hold such a launch.
bool record(const launch& asked, kernel& code, const kernel_facts& here);

}  // namespace preload
