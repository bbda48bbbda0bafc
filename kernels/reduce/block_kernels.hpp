// Kernels on CUB's block primitives. CUB bakes the block size into the code, so it is a template
// parameter here, and a launch with any other size would give wrong results without an error.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <launchfit/device/index.hpp>

#include "kernels/common/elements.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Loads that a thread has in flight at once.
constexpr int sum_unroll = 8;

/// Each block writes the sum of its share of the input to `totals[blockIdx.x]`. Any grid will do.
template <class T, int Threads>
__global__ void sum_by_block(const T* input, std::int64_t count, real_of<T>* totals) {
  const std::int64_t step = thread_count();
  std::int64_t i = thread_index();
  real_of<T> total = 0;
  for (; i + (sum_unroll - 1) * step < count; i += sum_unroll * step) {
    real_of<T> batch = 0;
#pragma unroll
    for (int k = 0; k < sum_unroll; ++k) batch += load_one(input + i + k * step);
    total += batch;
  }
  for (; i < count; i += step) total += load_one(input + i);

  using reduce = cub::BlockReduce<real_of<T>, Threads>;
  __shared__ typename reduce::TempStorage scratch;
  total = reduce(scratch).Sum(total);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

/// A softmax's denominator, as exp(peak) * sum so that it cannot overflow. Two of them merge, which
/// finds the peak and the sum in a single pass over the row.
template <class Real>
struct normaliser {
  Real peak;
  Real sum;
};

struct merge_normalisers {
  template <class Real>
  __device__ normaliser<Real> operator()(normaliser<Real> a, normaliser<Real> b) const {
    const normaliser<Real> higher = a.peak < b.peak ? b : a;
    const normaliser<Real> lower = a.peak < b.peak ? a : b;
    // Equal peaks may both be -infinity, whose difference is NaN.
    const Real rescale = lower.peak == higher.peak ? 1 : exp(lower.peak - higher.peak);
    return {higher.peak, higher.sum + lower.sum * rescale};
  }
};

/// A block per row.
template <class T, int Threads>
__global__ void softmax_by_block(const T* input, T* output, std::int64_t columns) {
  using real = real_of<T>;
  input += blockIdx.x * columns;
  output += blockIdx.x * columns;

  const merge_normalisers merge;
  normaliser<real> mine{-INFINITY, 0};
#pragma unroll 4
  for (std::int64_t x = threadIdx.x; x < columns; x += Threads) {
    mine = merge(mine, normaliser<real>{widen(input[x]), 1});
  }

  using reduce = cub::BlockReduce<normaliser<real>, Threads>;
  __shared__ typename reduce::TempStorage scratch;
  __shared__ normaliser<real> row;
  mine = reduce(scratch).Reduce(mine, merge);
  if (threadIdx.x == 0) row = mine;
  __syncthreads();

  const real peak = row.peak;
  const real scale = 1 / row.sum;
#pragma unroll 4
  for (std::int64_t x = threadIdx.x; x < columns; x += Threads) {
    round_to(output[x], exp(widen(input[x]) - peak) * scale);
  }
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
