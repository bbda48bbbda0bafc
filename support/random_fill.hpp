// Fills GPU memory with values in [-1, 1) that depend only on the index, without a host copy.
#pragma once

#include <launchfit/launchfit.hpp>

#include "kernels/common/elements.hpp"
#include "support/device_buffer.hpp"

namespace support {

/// A multiple of 1/128, which every element type holds exactly.
__host__ __device__ inline float random_at(std::int64_t index) {
  std::uint64_t bits = static_cast<std::uint64_t>(index) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 29U)) * 0xBF58476D1CE4E5B9U;
  return static_cast<float>(bits >> 56U) / 128 - 1;
}

template <class T>
struct random_filler {
  T* data;

  __device__ void operator()(std::int64_t i) const {
    launchfit::detail::round_to(data[i], random_at(i));
  }
};

template <class T>
void fill_random(const device_buffer<T>& buffer) {
  launchfit::for_each(static_cast<std::int64_t>(buffer.size()), nullptr,
                      random_filler<T>{buffer.data()});
}

}  // namespace support
