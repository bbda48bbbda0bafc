// Single elements on the host, for checking a result without copying all of it.
#pragma once

#include <cmath>
#include <cstdint>

#include "support/device_buffer.hpp"
#include "support/elements.hpp"

namespace bench {

template <class T>
double element_of(const support::device_buffer<T>& buffer, std::int64_t index) {
  return support::to_double(buffer.to_host(static_cast<std::size_t>(index), 1).front());
}

template <class T>
double tolerance_of() {
  return 2 * support::rounding_of<T>();
}

/// The `sample`th of a few indices below `count`: the last, and then others all over.
inline std::int64_t sample_index(int sample, std::int64_t count) {
  return count - 1 -
         static_cast<std::int64_t>(std::fmod(sample * 0.6180339887, 1.0) *
                                   static_cast<double>(count));
}

}  // namespace bench
