// The output of deviceQuery, the CUDA sample that forums ask a board's owner to paste.
#pragma once

#include <streambuf>
#include <string_view>
#include <vector>

#include "src/devices/named_device.hpp"

namespace cli {

bool is_device_query(std::string_view content);

/// The devices are gpu0, gpu1 and so on. Throws std::runtime_error with the cause.
std::vector<named_device> read_device_query(std::streambuf& text);

}  // namespace cli
