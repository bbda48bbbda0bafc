// Pieces that the suite's kernels share. They index with int, as most kernels in the wild do, and
// each is right for any multiple of 32 threads, because the occupancy API may choose one.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>

#include "bench/suites/policies/workload.hpp"

namespace bench {

__device__ inline int global_x() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
__device__ inline int global_y() { return static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y); }
__device__ inline int stride_x() { return static_cast<int>(gridDim.x * blockDim.x); }
__device__ inline int stride_y() { return static_cast<int>(gridDim.y * blockDim.y); }
__device__ inline int local_x() { return static_cast<int>(threadIdx.x); }
__device__ inline int block_width() { return static_cast<int>(blockDim.x); }

__device__ inline float* dynamic_shared() {
  extern __shared__ float shared[];
  return shared;
}

__device__ inline float at_clamped(const problem& p, int x, int y) {
  return p.in[min(max(y, 0), p.height - 1) * p.width + min(max(x, 0), p.width - 1)];
}

__device__ inline float bilinear(const problem& p, float x, float y) {
  const int left = __float2int_rd(x);
  const int top = __float2int_rd(y);
  const auto across = [&](int row) {
    const float first = at_clamped(p, left, row);
    return first + (x - floorf(x)) * (at_clamped(p, left + 1, row) - first);
  };
  return across(top) + (y - floorf(y)) * (across(top + 1) - across(top));
}

__device__ inline float warp_sum(float value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_xor_sync(~0U, value, offset);
  return value;
}

/// For every thread of a 1-D block. It needs a float of shared memory per warp.
__device__ inline float block_sum(float value) {
  float* const partial = dynamic_shared();
  const int lane = local_x() % 32;
  value = warp_sum(value);
  if (lane == 0) partial[local_x() / 32] = value;
  __syncthreads();
  return warp_sum(lane < block_width() / 32 ? partial[lane] : 0);
}

inline launchfit::work cover_1d(const problem& p) { return launchfit::cover(p.n); }
inline launchfit::work cover_2d(const problem& p) { return launchfit::cover(p.width, p.height); }
inline launchfit::work strided_1d(const problem& p) { return launchfit::strided(p.n); }
inline launchfit::work strided_2d(const problem& p) {
  return launchfit::strided(p.width, p.height);
}

/// A block for each row. The suite adds the hint of the row's length, and also runs without it.
inline launchfit::work rows(const problem& p) { return launchfit::blocks(p.height); }
inline launchfit::work reduced_rows(const problem& p) { return rows(p).shared_per_warp(4); }

/// What `launchfit migrate` makes of a launch with a thread per item, in at most that many blocks.
template <int Threads, int MostBlocks = INT32_MAX>
launchfit::work split_1d(const problem& p) {
  return launchfit::split(std::min((p.n + Threads - 1) / Threads, MostBlocks), Threads);
}

template <int Width, int Height>
launchfit::work split_2d(const problem& p) {
  return launchfit::split({(p.width + Width - 1) / Width, (p.height + Height - 1) / Height},
                          {Width, Height}, {launchfit::axis::x, launchfit::axis::y});
}

}  // namespace bench
