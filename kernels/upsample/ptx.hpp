// The inline PTX that the resampling kernels use.
#pragma once

#include <cuda_runtime.h>

#include <launchfit/model/config.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Starts a cache line on its way from memory, without taking a register or waiting.
__device__ inline void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Stores 16 aligned bytes, which go first when the caches need room.
__device__ inline void store_streaming(void* address, uint4 bits) {
  asm("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(bits.x), "r"(bits.y),
      "r"(bits.z), "r"(bits.w)
      : "memory");
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
