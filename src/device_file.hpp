// The device file: GPU limits as JSON. docs/command.md describes the format.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "src/named_device.hpp"

namespace cli {

using json = nlohmann::ordered_json;

json device_to_json(const named_device& device);
json device_file_to_json(const std::vector<named_device>& devices);
std::string to_text(const json& value);

/// Returns at least one device, each with valid limits, or throws naming the file and the cause.
std::vector<named_device> read_device_file(const std::string& path);

}  // namespace cli
