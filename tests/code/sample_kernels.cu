// Kernels to audit.
#include <cuda_runtime.h>

#include "support/register_heavy.hpp"

/// An ordinary 5 x 5 filter that no one tuned for registers.
extern "C" __global__ void filter(const float* __restrict__ in, float* __restrict__ out,
                                  const float* __restrict__ weights, int width, int height) {
  float taps[25];
#pragma unroll
  for (int i = 0; i < 25; ++i) taps[i] = weights[i];
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (x + 4 >= width) return;
#pragma unroll 1
  for (int y = 0; y + 4 < height; ++y) {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 25; ++i) sum += taps[i] * in[(y + i / 5) * width + x + i % 5];
    out[y * width + x] = sum;
  }
}

template <int Width>
__global__ void mixer(unsigned* out, int rounds) {
  out[threadIdx.x] = support::mix<Width>(threadIdx.x, rounds);
}
template __global__ void mixer<4>(unsigned*, int);
template __global__ void mixer<90>(unsigned*, int);

/// Its bounds make it spill.
__global__ void __launch_bounds__(256, 2) bounded(unsigned* out, int rounds) {
  __shared__ unsigned mixed[256];
  mixed[threadIdx.x] = support::mix<160>(threadIdx.x, rounds);
  __syncthreads();
  *out = mixed[rounds];
}
