#pragma once

#include <launchfit/model/device_limits.hpp>
#include <string>

namespace cli {

/// A GPU's limits, with the name by which --device picks it.
struct named_device {
  std::string id;
  launchfit::device_limits limits;
  std::string evidence;  ///< Where the figures come from; may be empty.

  /// The command loads no kernel, so even for a live GPU it answers from the model, and says so.
  launchfit::device_limits modelled() const {
    launchfit::device_limits gpu = limits;
    if (gpu.source != launchfit::limits_source::profile)
      gpu.source = launchfit::limits_source::custom;
    return gpu;
  }
};

}  // namespace cli
