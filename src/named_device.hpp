#pragma once

#include <launchfit/model.hpp>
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

/// 0 if the shared memory fits no block.
inline int largest_block(const launchfit::device_limits& gpu,
                         const launchfit::kernel_resources& kernel, std::int64_t dynamic_bytes) {
  const bool shared_fits = launchfit::blocks_per_sm(gpu, kernel, 1, dynamic_bytes) > 0;
  return shared_fits ? launchfit::try_max_block(gpu, kernel).value() : 0;
}

}  // namespace cli
