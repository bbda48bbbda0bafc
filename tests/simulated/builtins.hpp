// What nvcc gives device code, as far as the kernels use it.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <math.h>  // NOLINT(modernize-deprecated-headers): for the global overloads.

#include <algorithm>

#include "tests/simulated/scheduler.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's names.
#undef __launch_bounds__
#define __launch_bounds__(...)
#undef __grid_constant__
#define __grid_constant__

using std::max;
using std::min;

inline void __syncthreads() { simulated::synchronise(simulated::scope::block); }
inline void __syncwarp() { simulated::synchronise(simulated::scope::warp); }

/// Only for a value that all lanes share.
inline unsigned __shfl_sync(unsigned /*lanes*/, unsigned value, int /*from*/) { return value; }

template <class T>
T __shfl_xor_sync(unsigned /*lanes*/, T value, int mask) {
  return simulated::from_lanes<T>(value)[simulated::own_lane() ^ mask];
}

template <class T>
T __shfl_up_sync(unsigned /*lanes*/, T value, int apart) {
  const int from = simulated::own_lane() - apart;
  return simulated::from_lanes<T>(value)[from >= 0 ? from : from + apart];
}

template <class T>
T __shfl_down_sync(unsigned /*lanes*/, T value, int apart) {
  const int from = simulated::own_lane() + apart;
  return simulated::from_lanes<T>(value)[from < 32 ? from : from - apart];
}

inline int __ffs(int value) { return __builtin_ffs(value); }

inline unsigned __umulhi(unsigned a, unsigned b) {
  return static_cast<unsigned>(std::uint64_t{a} * b >> 32U);
}

/// It saturates, and takes NaN for 0.
inline int __double2int_rz(double value) {
  return std::isnan(value) ? 0 : static_cast<int>(fmin(fmax(value, INT32_MIN), INT32_MAX));
}
inline int __float2int_rz(float value) { return __double2int_rz(value); }

inline float __int2float_ru(int value) {
  const auto nearest = static_cast<float>(value);
  return static_cast<double>(nearest) < value ? nextafterf(nearest, INFINITY) : nearest;
}

// glibc declares this name, and does not define it.
#define __expf expf

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32U | low) << shift % 32 >> 32U);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32U | low) >> shift % 32);
}

template <class T>
T __ldg(const T* from) {
  simulated::check_global(from, sizeof(T), sizeof(T));
  return *from;
}

template <class T>
T __ldcs(const T* from) {
  return __ldg(from);
}
// NOLINTEND(bugprone-reserved-identifier)

namespace simulated {

/// A table, since the host converts 16-bit floats in software.
template <class T>
float value_at(const void* element) {
  static const std::vector<float> values = [] {
    std::vector<float> all(65536);
    for (std::size_t bits = 0; bits < all.size(); ++bits) {
      T value;
      memcpy(static_cast<void*>(&value), &bits, 2);
      all[bits] = static_cast<float>(value);
    }
    return all;
  }();
  return values[*static_cast<const unsigned short*>(element)];
}

}  // namespace simulated
