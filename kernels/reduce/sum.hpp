// The sum, on CUB's block reduction. CUB bakes the block size into the code, so it is a template
// parameter here, and a launch with any other size would give wrong results without an error.
#pragma once

#include <cub/block/block_reduce.cuh>

#include "kernels/common/chunks.hpp"
#include "kernels/common/ptx.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The chunks of 16 bytes that a thread has in flight at once.
constexpr int chunks_per_batch = 4;

template <class T>
constexpr int elements_per_batch = chunks_per_batch * pack_width<T>;

/// Each block writes the sum of its share of the input to `totals[blockIdx.x]`. Any grid will do.
/// The order of adding does not depend on the input's alignment.
template <class T, int Threads>
__global__ void sum_by_block(const T* input, std::int64_t count, real_of<T>* totals) {
  constexpr int width = pack_width<T>;
  constexpr int per_block = Threads * elements_per_batch<T>;
  const bool aligned = is_aligned(input);
  const auto own = static_cast<int>(threadIdx.x) * width;
  wait_for_kernel_ahead();
  admit_kernel_behind();

  pack<T, width> sums{};
#pragma unroll 1
  for (std::int64_t first = std::int64_t{blockIdx.x} * per_block; first < count;
       first += std::int64_t{gridDim.x} * per_block) {
    const int length = at_most(per_block, count - first);
    const T* const from = input + first + own;
    uint4 chunks[chunks_per_batch];
    if (aligned && length == per_block) {
#pragma unroll
      for (int i = 0; i < chunks_per_batch; ++i)
        chunks[i] = load_chunk<width>(from + i * Threads * width, true);
    } else {
#pragma unroll
      for (int i = 0; i < chunks_per_batch; ++i) {
        const int inside = length - own - i * Threads * width;
        chunks[i] = load_leading<width>(from + i * Threads * width, inside, aligned);
      }
    }
    pack<T, width> batch = pack<T, width>::widened(chunks[0]);
#pragma unroll
    for (int i = 1; i < chunks_per_batch; ++i) batch.add(1, pack<T, width>::widened(chunks[i]));
    sums.add(1, batch);
  }

  using reduce = cub::BlockReduce<real_of<T>, Threads>;
  __shared__ typename reduce::TempStorage scratch;
  const real_of<T> total = reduce(scratch).Sum(sums.values);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
