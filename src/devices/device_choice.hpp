// Finds the GPU that a --device argument means.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "src/devices/named_device.hpp"

namespace cli {

std::vector<named_device> built_in_profiles();

/// `name` is a profile, a board's own name, `sm_NN`, `gpuN`, `FILE` or `FILE:ID`. Throws if it is
/// none of them.
named_device choose_device(const std::string& name);
std::vector<named_device> choose_devices(const std::vector<std::string>& names);

std::set<int> architectures_of(const std::vector<named_device>& devices);

}  // namespace cli
