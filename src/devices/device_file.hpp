// The device file: GPU limits as JSON. docs/command.md describes the format.
#pragma once

#include <string>
#include <vector>

#include "src/devices/named_device.hpp"
#include "src/io/json.hpp"

namespace cli {

json device_to_json(const named_device& device);
json device_file_to_json(const std::vector<named_device>& devices);

/// It also reads the output of deviceQuery. Returns at least one device, each with valid limits, or
/// throws naming the file and the cause.
std::vector<named_device> read_device_file(const std::string& path);

}  // namespace cli
