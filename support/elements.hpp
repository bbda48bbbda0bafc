// The element types on the host.
#pragma once

#include <cmath>
#include <launchfit/kernels/element_types.hpp>

namespace support {

template <class T>
double to_double(T value) {
  return static_cast<launchfit::real_of<T>>(value);
}

/// The relative error of one rounding to T.
template <class T>
double rounding_of() {
  if (std::is_same<T, __half>::value) return std::ldexp(1.0, -11);
  return std::ldexp(1.0, sizeof(T) == 2 ? -8 : sizeof(T) == 4 ? -24 : -53);
}

}  // namespace support
