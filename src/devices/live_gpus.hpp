// This machine's GPUs and CUDA software. The only part of the command that calls CUDA.
#pragma once

#include <string>
#include <vector>

#include "src/devices/device_file.hpp"

namespace cli {

struct live_gpus {
  std::vector<named_device> devices;  ///< gpu0, gpu1, ...
  std::string why_none;
};

live_gpus find_live_gpus();

/// What this process uses: the object in `devices --json`, and the same for people.
struct software {
  json fields;
  std::string text;
};

software find_software();

}  // namespace cli
