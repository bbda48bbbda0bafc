// Keeps long sums accurate. A float that has grown large rounds away most of each term: 20 million
// ones add up to 16,777,216. Tensor cores truncate, which is worse. So a sum is taken a stretch at
// a time, and after each it is emptied into a total.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <type_traits>

#include "kernels/common/ptx.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The terms that one sum takes in a row. They cost a float about 1e-6 of its value, and a 16-bit
/// result far less than its own rounding. Doubles need only stay countable by an int.
template <class T>
constexpr int terms_per_stretch = sizeof(T) == 2   ? 8192
                                  : sizeof(T) == 4 ? 2048
                                                   : 1 << 20;

/// Moves `sum` into `total`. What rounding leaves out of the total stays in the sum, as in Kahan's
/// method, so the number of stretches does not add to the error.
__device__ inline void carry(float& sum, float& total) {
  const float before = total;
  const float after = before + sum;
  sum = isfinite(after) ? sum - (after - before) : 0;
  total = after;
}

template <class AddTerms>
__device__ void for_each_stretch(std::int64_t length, int stretch, AddTerms add_terms) {
#pragma unroll 1
  for (std::int64_t first = 0; first < length; first += stretch)
    add_terms(first, length - first < stretch ? static_cast<int>(length - first) : stretch);
}

/// Calls `add_terms(first, count)`, which adds to `sums[0]` up to `sums[Count - 1]`, for each
/// `stretch` of `length` terms. The totals are in local memory: a GEMM has no registers to spare,
/// and they are seldom touched, or for one stretch never.
template <class T, int Count, class Sums, class AddTerms>
__device__ std::enable_if_t<sizeof(T) != 8> sum_in_stretches(Sums& sums, std::int64_t length,
                                                             int stretch, AddTerms add_terms) {
  float in_local_memory[Count];
  float* const totals = opaque(in_local_memory);
#pragma unroll 1
  for (int i = 0; length > stretch && i < Count; ++i) totals[i] = 0;

  for_each_stretch(length, stretch, [&](std::int64_t first, int count) {
    add_terms(first, count);
    if (length <= stretch) return;
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      carry(sums[i], totals[i]);
      if (first + count == length) sums[i] += totals[i];
    }
  });
}

template <class T, int Count, class Sums, class AddTerms>
__device__ std::enable_if_t<sizeof(T) == 8> sum_in_stretches(Sums& /*sums*/, std::int64_t length,
                                                             int stretch, AddTerms add_terms) {
  for_each_stretch(length, stretch, add_terms);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
