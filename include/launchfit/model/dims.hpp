// Three-axis sizes that convert to and from CUDA's dim3 without including it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <launchfit/model/config.hpp>
#include <type_traits>

struct dim3;

LAUNCHFIT_BEGIN_NAMESPACE

/// An axis of a grid or a block.
enum class axis { x, y, z };

/// Some of the three axes: `axis::x`, `{axis::x, axis::y}` or `axis::x | axis::y`.
class axes {
 public:
  constexpr axes() = default;
  constexpr axes(axis one) : bits_(1U << static_cast<unsigned>(one)) {}
  constexpr axes(std::initializer_list<axis> several) {
    for (const axis each : several) bits_ |= axes(each).bits_;
  }

  /// Axis 0, 1 or 2.
  constexpr bool has(int index) const { return (bits_ >> index & 1U) != 0; }
  constexpr bool empty() const { return bits_ == 0; }

  friend constexpr axes operator|(axes some, axes more) {
    some.bits_ |= more.bits_;
    return some;
  }

 private:
  unsigned bits_ = 0;
};

/// Both axes.
constexpr axes operator|(axis one, axis other) { return {one, other}; }

/// The size of a planned grid or block.
struct dims {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  /// Threads in a block, or blocks in a grid.
  constexpr std::int64_t count() const { return std::int64_t{x} * y * z; }

  template <class Dim3, std::enable_if_t<std::is_same<Dim3, ::dim3>::value, int> = 0>
  operator Dim3() const {
    return Dim3(x, y, z);
  }

  friend constexpr bool operator==(dims a, dims b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
  }
  friend constexpr bool operator!=(dims a, dims b) { return !(a == b); }
};

/// A size as the caller asks for it: an integer, `{x, y[, z]}`, a `dim3` or a `dims`.
/// It is signed and 64 bits wide so that a bad request is refused, not wrapped into a good one.
struct extents {
  std::int64_t x = 1;
  std::int64_t y = 1;
  std::int64_t z = 1;

  constexpr extents() = default;

  template <class X, class Y = int, class Z = int,
            std::enable_if_t<std::is_convertible<X, std::int64_t>::value, int> = 0>
  constexpr extents(X width, Y height = 1, Z depth = 1)
      : x(static_cast<std::int64_t>(width)),
        y(static_cast<std::int64_t>(height)),
        z(static_cast<std::int64_t>(depth)) {}

  template <class Dims, class = decltype(Dims::z)>
  constexpr extents(const Dims& size) : extents(size.x, size.y, size.z) {}

  /// Axis 0, 1 or 2.
  constexpr std::int64_t operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr std::int64_t& on(int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
};

namespace detail {

constexpr bool same(const extents& a, const extents& b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

/// For sizes that are already known to be legal.
constexpr dims narrow(const extents& size) {
  return {static_cast<unsigned>(size.x), static_cast<unsigned>(size.y),
          static_cast<unsigned>(size.z)};
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
