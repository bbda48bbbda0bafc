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

/// The command loads no kernel, so even for a live GPU its answers come from the model, and say so.
inline launchfit::device_limits modelled(launchfit::device_limits gpu) {
  if (gpu.source != launchfit::limits_source::profile)
    gpu.source = launchfit::limits_source::custom;
  return gpu;
}

}  // namespace cli
