// Reads whole numbers. JetPack 4's gcc 7 has no std::from_chars.
#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

namespace cli {

constexpr std::string_view digits{"0123456789", 10};

/// Nothing unless `text` is decimal digits alone, with a value of at most `most`.
inline std::optional<std::int64_t> parse_digits(const std::string& text, std::int64_t most) {
  if (text.empty() || text.find_first_not_of(digits) != std::string::npos) return {};
  errno = 0;
  const std::int64_t value = std::strtoll(text.c_str(), nullptr, 10);
  if (errno != 0 || value > most) return {};
  return value;
}

}  // namespace cli
