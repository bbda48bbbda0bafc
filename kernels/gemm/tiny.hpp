// A batch of products too small for a block each. A thread computes a few elements of one C by
// itself, and the L1 cache shares the matrices among the threads that need them.
#pragma once

#include "kernels/common/long_sums.hpp"
#include "kernels/gemm/output.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int tiny_threads = 128;

/// A thread's sums are `Side` x `Side`.
template <class T, int Side>
__global__ void __launch_bounds__(tiny_threads) gemm_of_tiny(gemm_job<T> job) {
  const tile_order squares(job, Side, Side);
  const unsigned index = blockIdx.x * tiny_threads + threadIdx.x;
  wait_for_kernel_ahead();
  if (index >= squares.count()) return;
  const tile_origin origin = squares[index];

  real_of<T> sums[Side * Side] = {};
  const auto multiply = [&](std::int64_t first, int depth) {
    // A square that hangs over an edge reads the last row or column again.
    const T* a[Side];
    const T* b[Side];
#pragma unroll
    for (int i = 0; i < Side; ++i) {
      a[i] = job.a.at(origin.matrix, origin.row + at_most(i, job.a.extent - 1 - origin.row), first);
      b[i] = job.b.at(origin.matrix, origin.column + at_most(i, job.b.extent - 1 - origin.column),
                      first);
    }
#pragma unroll 4
    for (int k = 0; k < depth; ++k) {
      real_of<T> of_a[Side];
      real_of<T> of_b[Side];
#pragma unroll
      for (int i = 0; i < Side; ++i) {
        of_a[i] = load_one(a[i]);
        of_b[i] = load_one(b[i]);
        a[i] += job.a.k_step();
        b[i] += job.b.k_step();
      }
#pragma unroll
      for (int i = 0; i < Side * Side; ++i) sums[i] = fma(of_a[i % Side], of_b[i / Side], sums[i]);
    }
  };
  sum_in_stretches<T, Side * Side>(sums, job.k, terms_per_stretch<T>, multiply);

  const tile_of_c<T> c(job, origin, Side, Side);
#pragma unroll
  for (int i = 0; i < Side * Side; ++i) c.write_result(i % Side, i / Side, pack<T, 1>{{sums[i]}});
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
