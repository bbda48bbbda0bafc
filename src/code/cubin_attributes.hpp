// The records of a cubin's .nv.info and .nv.compat sections.
#pragma once

#include "src/code/bytes.hpp"

namespace cli {

struct cubin_attribute {
  unsigned char id;
  std::uint16_t value;
  std::string_view data;    ///< In the sized format, the `value` bytes that follow.
  std::string_view record;  ///< All of it.
};

template <class Visit>
void for_each_attribute(std::string_view section, Visit visit) {
  constexpr unsigned char sized_format = 4;
  constexpr std::size_t header_bytes = 4;
  while (!section.empty()) {
    const auto value = read_at<std::uint16_t>(section, 2);
    const bool is_sized = read_at<unsigned char>(section, 0) == sized_format;
    const std::string_view record = slice(section, 0, header_bytes + (is_sized ? value : 0));
    visit(cubin_attribute{read_at<unsigned char>(record, 1), value, record.substr(header_bytes),
                          record});
    section.remove_prefix(record.size());
  }
}

}  // namespace cli
