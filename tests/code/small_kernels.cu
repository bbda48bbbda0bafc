// Kernels that compile quickly, to audit under many flags.
#include <cuda_runtime.h>

#include "support/register_heavy.hpp"

#ifndef NAME
#define NAME unnamed
#endif

extern "C" __global__ void NAME(float* out) { out[threadIdx.x] *= 2; }

#if __CUDA_ARCH__ >= 900
__global__ void __cluster_dims__(2, 2, 1) cluster_of_4(float* out) { *out = 1; }
__global__ void __cluster_dims__(16, 1, 1) cluster_of_16(float* out) { *out = 1; }
__global__ void __cluster_dims__(32, 1, 1) cluster_of_32(float* out) { *out = 1; }
#ifdef __block_size__
__global__ void __block_size__((32, 8, 1)) required_block(float* out) { *out = 1; }
#endif

__global__ void deep_stack(float* out, int index) {
  volatile float history[150000];
  history[index] = *out;
  *out = history[2 * index];
}

__global__ void heavy_for_each_item(unsigned* out, int rounds) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = support::mix<70>(i, rounds);
}

/// It takes over 32 registers on sm_90.
__global__ void __launch_bounds__(1024, 1) bounded_at_1024(unsigned* out, int rounds) {
  out[threadIdx.x] = support::mix<40>(threadIdx.x, rounds);
}
#endif
