#pragma once

#include <launchfit/model/device_limits.hpp>
#include <string>

namespace cli {

/// A GPU's limits, with the name by which --device picks it.
struct named_device {
  std::string id;
  launchfit::device_limits limits;
  std::string evidence;  ///< Where the figures come from; may be empty.
};

}  // namespace cli
