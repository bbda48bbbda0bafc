// Builds messages without <iostream>, which would slow every build that includes launchfit.
#pragma once

#include <cstdio>
#include <initializer_list>
#include <launchfit/model/dims.hpp>
#include <string>
#include <type_traits>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// One piece of a message.
struct text_piece {
  std::string value;

  text_piece(const char* words) : value(words) {}
  text_piece(std::string words) : value(std::move(words)) {}

  template <class Integer, std::enable_if_t<std::is_integral<Integer>::value, int> = 0>
  text_piece(Integer number) : value(std::to_string(number)) {}

  /// "256", "32 x 8" or "1 x 1 x 64".
  text_piece(const extents& size) : value(std::to_string(size.x)) {
    if (size.y != 1 || size.z != 1) value += " x " + std::to_string(size.y);
    if (size.z != 1) value += " x " + std::to_string(size.z);
  }
  text_piece(const dims& size) : text_piece(extents(size)) {}
};

LAUNCHFIT_COLD inline std::string text(std::initializer_list<text_piece> pieces) {
  std::string joined;
  for (const text_piece& piece : pieces) joined += piece.value;
  return joined;
}

inline std::string address_text(const void* address) {
  char digits[32];
  (void)std::snprintf(digits, sizeof digits, "%p", address);
  return digits;
}

/// "1 block" or "8 blocks".
inline std::string counted(std::int64_t count, const char* noun) {
  return text({count, " ", noun, count == 1 ? "" : "s"});
}

/// "8 blocks of 32 x 4 threads"
inline std::string shape_text(dims grid, dims block) {
  return text({grid, grid.count() == 1 ? " block of " : " blocks of ", block, " threads"});
}

constexpr const char* axis_name(int axis) { return axis == 0 ? "x" : axis == 1 ? "y" : "z"; }

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
