// Integer helpers for non-negative values. None of them can overflow.
#pragma once

#include <cstdint>
#include <launchfit/model/config.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

// These take values: std::min's references would need a definition of every constant in C++14.
template <class T>
constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
constexpr T ceil_div(T value, T divisor) {
  return value == 0 ? 0 : (value - 1) / divisor + 1;
}

template <class T>
constexpr T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

constexpr std::int64_t saturating_add(std::int64_t a, std::int64_t b) {
  return a > INT64_MAX - b ? INT64_MAX : a + b;
}

constexpr std::int64_t saturating_multiply(std::int64_t a, std::int64_t b) {
  // Small factors, the usual case, skip the division.
  return (a | b) <= INT32_MAX || b == 0 || a <= INT64_MAX / b ? a * b : INT64_MAX;
}

constexpr bool is_power_of_two(int value) { return value > 0 && (value & (value - 1)) == 0; }

/// Rounds down; 0 for 0.
inline int log2_of(int value) {
#ifdef __GNUC__
  return 31 - __builtin_clz(static_cast<unsigned>(value) | 1U);
#else
  int exponent = 0;
  while ((value >>= 1) != 0) ++exponent;
  return exponent;
#endif
}

/// The largest power of two that is at most `value`; 1 for 0.
inline int floor_power_of_two(int value) { return 1 << log2_of(value); }

/// `ceil_div` for positive values. Blocks are mostly powers of two, and a 64-bit division can take
/// longer than all the rest of a plan.
inline std::int64_t blocks_to_cover(std::int64_t items, int block) {
  return 1 + (is_power_of_two(block) ? (items - 1) >> log2_of(block) : (items - 1) / block);
}

/// The smallest power of two that is at least `value`, or `cap` if that is less.
inline int ceil_power_of_two(std::int64_t value, int cap) {
  return value >= cap
             ? cap
             : smaller(cap, floor_power_of_two(larger(1, 2 * static_cast<int>(value) - 1)));
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
