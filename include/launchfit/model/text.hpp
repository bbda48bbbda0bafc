// Builds messages without <iostream>, which would slow every build that includes launchfit.
#pragma once

#include <cstdio>
#include <initializer_list>
#include <launchfit/model/dims.hpp>
#include <launchfit/model/status.hpp>
#include <string>
#include <type_traits>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// One piece of a message. It only refers to what it was made from, and so has nothing to destroy,
/// which is most of what a message would otherwise cost to compile.
class text_piece {
 public:
  text_piece(const char* words) : kind_(letters), address_(words) {}
  text_piece(const std::string& words) : kind_(string), address_(&words) {}

  template <class Integer, std::enable_if_t<std::is_integral<Integer>::value, int> = 0>
  text_piece(Integer number)
      : kind_(std::is_signed<Integer>::value ? signed_number : unsigned_number),
        bits_(static_cast<unsigned long long>(number)) {}

  /// "256", "32 x 8" or "1 x 1 x 64".
  text_piece(const extents& size) : kind_(wide_size), address_(&size) {}
  text_piece(const dims& size) : kind_(narrow_size), address_(&size) {}

  LAUNCHFIT_COLD void append_to(std::string& message) const {
    // Not std::to_string, whose table of digits is a symbol that keeps dlclose from unloading.
    char digits[72];
    switch (kind_) {
      case letters: message += static_cast<const char*>(address_); return;
      case string: message += *static_cast<const std::string*>(address_); return;
      case signed_number: print(digits, extents(static_cast<long long>(bits_))); break;
      case unsigned_number: (void)std::snprintf(digits, sizeof digits, "%llu", bits_); break;
      case wide_size: print(digits, *static_cast<const extents*>(address_)); break;
      case narrow_size: print(digits, *static_cast<const dims*>(address_)); break;
    }
    message += digits;
  }

 private:
  static void print(char (&digits)[72], const extents& size) {
    const char* const format = size.z != 1   ? "%lld x %lld x %lld"
                               : size.y != 1 ? "%lld x %lld"
                                             : "%lld";
    (void)std::snprintf(digits, sizeof digits, format, static_cast<long long>(size.x),
                        static_cast<long long>(size.y), static_cast<long long>(size.z));
  }

  enum { letters, string, signed_number, unsigned_number, wide_size, narrow_size } kind_;
  union {
    const void* address_;
    unsigned long long bits_;
  };
};

using pieces = std::initializer_list<text_piece>;

LAUNCHFIT_COLD inline void append(std::string& message, pieces more) {
  for (const text_piece& piece : more) piece.append_to(message);
}

LAUNCHFIT_COLD inline std::string text(pieces all) {
  std::string joined;
  append(joined, all);
  return joined;
}

LAUNCHFIT_COLD inline status failure_of(reason code, pieces message, int cuda_error = 0) {
  return {code, text(message), cuda_error};
}

LAUNCHFIT_COLD inline std::string address_text(const void* address) {
  char digits[32];
  (void)std::snprintf(digits, sizeof digits, "%p", address);
  return digits;
}

/// "1 block" or "8 blocks".
LAUNCHFIT_COLD inline std::string counted(std::int64_t count, const char* noun) {
  return text({count, " ", noun, count == 1 ? "" : "s"});
}

/// "8 blocks of 32 x 4 threads"
LAUNCHFIT_COLD inline std::string shape_text(dims grid, dims block) {
  return text({grid, grid.count() == 1 ? " block of " : " blocks of ", block, " threads"});
}

constexpr const char* axis_name(int axis) { return axis == 0 ? "x" : axis == 1 ? "y" : "z"; }

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
