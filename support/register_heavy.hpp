// Arithmetic that takes about as many registers as it is told to, on any GPU.
#pragma once

#include <cuda_runtime.h>

// The host compiler does not know these pragmas.
#ifdef __CUDA_ARCH__
#define SUPPORT_PRAGMA(text) _Pragma(text)
#else
#define SUPPORT_PRAGMA(text)
#endif

namespace support {

/// Mixes `Width` values that all stay live, so the kernel needs a few more registers than that.
/// It is integer arithmetic, so the host and every build of it agree exactly.
template <int Width>
__host__ __device__ __forceinline__ unsigned mix(unsigned seed, int rounds) {
  unsigned state[Width];
  SUPPORT_PRAGMA("unroll")
  for (int i = 0; i < Width; ++i) state[i] = seed + static_cast<unsigned>(i) * 2654435761U;

  SUPPORT_PRAGMA("unroll 1")
  for (int round = 0; round < rounds; ++round) {
    SUPPORT_PRAGMA("unroll")
    for (int i = 0; i < Width; ++i) state[i] = state[i] * 1664525U + state[(i + 1) % Width];
  }

  unsigned digest = 0;
  SUPPORT_PRAGMA("unroll")
  for (int i = 0; i < Width; ++i) digest ^= state[i];
  return digest;
}

}  // namespace support
