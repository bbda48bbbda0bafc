// This machine's GPUs. The only part of the command that calls CUDA.
#pragma once

#include <string>
#include <vector>

#include "src/named_device.hpp"

namespace cli {

struct live_gpus {
  std::vector<named_device> devices;  ///< gpu0, gpu1, ...
  std::string why_none;
};

live_gpus find_live_gpus();

}  // namespace cli
