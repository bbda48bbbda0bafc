// A Jetson's power mode, from the files that nvpmodel keeps.
#pragma once

#include <fstream>
#include <sstream>
#include <string>

namespace bench {

/// Such as "MODE_15W"; "mode 2" if it has no name; empty if there is none to read.
inline std::string power_mode(const std::string& status_path = "/var/lib/nvpmodel/status",
                              const std::string& modes_path = "/etc/nvpmodel.conf") {
  std::ifstream status(status_path);
  std::string key;
  int mode = 0;
  if (!std::getline(status, key, ':') || key != "pmode" || !(status >> mode)) return "";

  // < POWER_MODEL ID=2 NAME=MODE_15W >
  std::ifstream modes(modes_path);
  for (std::string line; std::getline(modes, line);) {
    std::istringstream words(line);
    std::string bracket;
    std::string kind;
    std::string id;
    std::string name;
    words >> bracket >> kind >> id >> name;
    if (bracket == "<" && kind == "POWER_MODEL" && id == "ID=" + std::to_string(mode) &&
        name.compare(0, 5, "NAME=") == 0) {
      return name.substr(5);
    }
  }
  return "mode " + std::to_string(mode);
}

}  // namespace bench
