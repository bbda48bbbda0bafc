// launchfit devices
#pragma once

#include <iosfwd>
#include <optional>
#include <string>

namespace cli {

struct devices_options {
  std::optional<std::string> device;
  bool json = false;
};

int run_devices(const devices_options& options, std::ostream& out);

}  // namespace cli
