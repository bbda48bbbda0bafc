// The threads that share a row of a softmax: a few lanes of a warp, or a whole block.
#pragma once

#include "kernels/common/elements.hpp"
#include "kernels/common/warps.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
struct softmax_job {
  const T* input;
  T* output;
  std::int64_t rows;
  std::int64_t columns;
  int lanes_log2;  ///< Of a team within a warp.
};

/// The fast exponential's error is far below a 16-bit result's rounding.
template <class T>
__device__ real_of<T> exponential(real_of<T> x) {
  return sizeof(T) == 2 ? __expf(static_cast<float>(x)) : exp(x);
}

/// Nor does it show in a denominator, since it is large only where the term is tiny.
__device__ inline float exponential_for_sum(float x) { return __expf(x); }
__device__ inline double exponential_for_sum(double x) { return exp(x); }

/// Where a block's warps leave their parts.
template <class Real>
struct alignas(16) team_memory {
  Real peaks[max_warps_per_block];
  Real sums[max_warps_per_block];
};

/// Every thread of the warp, or with `memory` of the block, must take part in `peak` and `sum`.
template <class Real>
struct row_team {
  int lanes;                  ///< In each warp: a power of two.
  team_memory<Real>* memory;  ///< Null unless the team is the whole block.

  __device__ Real peak(Real own) const {
    const auto higher = [](Real a, Real b) { return fmax(a, b); };
    own = across_lanes(own, higher);
    return memory == nullptr ? own : across_warps(own, memory->peaks, -INFINITY, higher);
  }

  __device__ Real sum(Real own) const {
    const auto plus = [](Real a, Real b) { return a + b; };
    own = across_lanes(own, plus);
    return memory == nullptr ? own : across_warps(own, memory->sums, 0, plus);
  }

  template <class Combine>
  __device__ Real across_lanes(Real value, Combine combine) const {
#pragma unroll
    for (int apart = 1; apart < warp_size; apart *= 2) {
      if (apart < lanes) value = combine(value, __shfl_xor_sync(~0U, value, apart));
    }
    return value;
  }

  template <class Combine>
  __device__ Real across_warps(Real value, Real* parts, Real neutral, Combine combine) const {
    if (lane() == 0) parts[threadIdx.x / warp_size] = value;
    __syncthreads();
    const bool is_used = static_cast<unsigned>(lane()) < blockDim.x / warp_size;
    return across_lanes(is_used ? parts[lane()] : neutral, combine);
  }
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
