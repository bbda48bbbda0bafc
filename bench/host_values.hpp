// Single elements on the host, for checking a result without copying all of it.
#pragma once

#include <cmath>
#include <launchfit/kernels/element_types.hpp>

#include "support/device_buffer.hpp"

namespace bench {

template <class T>
double widened(T value) {
  return static_cast<launchfit::detail::real_of<T>>(value);
}

template <class T>
double element_of(const support::device_buffer<T>& buffer, std::int64_t index) {
  return widened(buffer.to_host(static_cast<std::size_t>(index), 1).front());
}

/// Twice the relative error of one rounding to T.
template <class T>
double tolerance_of() {
  if (std::is_same<T, __half>::value) return std::ldexp(1.0, -10);
  return std::ldexp(1.0, sizeof(T) == 2 ? -7 : sizeof(T) == 4 ? -23 : -52);
}

/// The `sample`th of a few indices below `count`: the last, and then others all over.
inline std::int64_t sample_index(int sample, std::int64_t count) {
  return count - 1 -
         static_cast<std::int64_t>(std::fmod(sample * 0.6180339887, 1.0) *
                                   static_cast<double>(count));
}

}  // namespace bench
