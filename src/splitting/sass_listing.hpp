// The machine code of a cubin, as `nvdisasm --print-code --no-vliw` prints it.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "src/io/strings.hpp"

namespace cli::splitting {

struct sass_listing {
  /// A function, and the helpers that were compiled into it.
  struct section {
    std::vector<std::string> instructions;
    std::vector<std::uint64_t> addresses;  ///< Of each, or 0.
    std::map<std::string, std::size_t> labels;
  };

  std::vector<section> sections;
  std::map<std::string, std::size_t> section_of_label;

  void add_line(std::string_view whole) {
    const std::string line = trimmed(whole);
    if (starts_with(line, ".section") && !starts_with(line, ".sectioninfo") &&
        !starts_with(line, ".sectionflags"))
      sections.emplace_back();
    if (sections.empty() || line.empty() || starts_with(line, "//")) return;
    section& open = sections.back();
    if (line.back() == ':' && line.find_first_of(" \t") == std::string::npos) {
      const std::string label = line.substr(0, line.size() - 1);
      open.labels[label] = open.instructions.size();
      section_of_label[label] = sections.size() - 1;
    } else if (line[0] != '.') {
      // What is not understood stays, and is refused as an instruction.
      const std::size_t address_end = starts_with(line, "/*") ? line.find("*/") : std::string::npos;
      open.instructions.push_back(
          address_end == std::string::npos ? line : trimmed(line.substr(address_end + 2)));
      open.addresses.push_back(
          address_end == std::string::npos ? 0 : std::strtoull(&line[2], nullptr, 16));
    }
  }
};

}  // namespace cli::splitting
