// Each suite registers its benchmarks once main has found a GPU.
#pragma once

#include <string>

namespace bench {

void register_launch_cost();

/// If `sweep_file` is not empty, every timed shape is written there as CSV.
void register_policies(const std::string& sweep_file);

}  // namespace bench
