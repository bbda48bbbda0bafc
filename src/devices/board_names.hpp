// The built-in profile that stands for a board's own name, or for an architecture.
#pragma once

#include <optional>
#include <string>

#include "src/devices/named_device.hpp"

namespace cli {

/// The smallest GPU known to have that compute capability.
std::optional<named_device> find_architecture(int sm);

/// `name` is "sm_87", or as CUDA or the device tree prints it: "Orin", "NVIDIA Tegra X1". Where
/// several boards print one name, it means the smallest. Throws for an unknown architecture.
std::optional<named_device> find_board(const std::string& name);

}  // namespace cli
