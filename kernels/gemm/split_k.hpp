// The second kernel of a product whose k is split among blocks. It adds up their partial sums in a
// fixed order, without atomics, so the result repeats bit for bit.
#pragma once

#include "kernels/common/ptx.hpp"
#include "kernels/gemm/output.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// A run of 16 bytes of sums gets 2^`ways_log2` lanes of one warp, which take turns at the splits.
template <class T>
__global__ void __launch_bounds__(256) gemm_add_splits(gemm_job<T> job, int ways_log2) {
  constexpr int width = pack_width<real_of<T>>;
  const int runs_per_warp = warp_size >> ways_log2;
  const auto warp = static_cast<int>((blockIdx.x * blockDim.x + threadIdx.x) / warp_size);
  const int place = (warp * runs_per_warp + (lane() & (runs_per_warp - 1))) * width;
  const int way = lane() >> (5 - ways_log2);

  // The workspace is small enough for ints.
  const auto per_split = static_cast<int>(job.partials_per_split());
  const auto ld = static_cast<int>(job.partial_ld());
  const auto columns = static_cast<int>(job.b.extent);
  const tile_origin origin{place % ld, place / ld % columns,
                           static_cast<unsigned>(place / ld / columns)};
  const bool is_inside = place < per_split && origin.row < job.a.extent;
  wait_for_kernel_ahead();

  pack<T, width> total{};
#pragma unroll 4
  for (int split = way; is_inside && split < job.splits; split += 1 << ways_log2)
    total.add(1, pack<T, width>::load_wide(job.partials + (split * per_split + place)));
#pragma unroll 1
  for (int apart = runs_per_warp; apart < warp_size; apart *= 2) {
#pragma unroll
    for (auto& value : total.values) value += __shfl_xor_sync(~0U, value, apart);
  }
  if (!is_inside || way != 0) return;

  const tile_of_c<T> c(job, origin, width, 1);
  if (job.c_aligned && c.holds(width - 1, 0)) return c.write_result(0, 0, total);
#pragma unroll
  for (int i = 0; i < width; ++i) c.write_result(i, 0, pack<T, 1>{{total.values[i]}});
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
