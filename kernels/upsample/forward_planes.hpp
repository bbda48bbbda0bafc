// Bilinear resampling, forward, for dense planes whose rows are too short to store one at a time.
//
// A warp's worth of planes is one run of memory, and a group. A thread keeps one place in the
// group, with its four taps, and steps from group to group, so every store of a warp is contiguous.
#pragma once

#include "kernels/common/ptx.hpp"
#include "kernels/upsample/tiling.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int planes_per_group = warp_size;

template <class T>
struct planes_job {
  const T* source;
  T* target;
  axis_map<real_of<T>> rows;
  axis_map<real_of<T>> columns;
  divider target_width;
  divider target_area;
  int source_area;
  int planes;
  int planes_per_thread;
};

template <class T>
__global__ void __launch_bounds__(128, resident_blocks<T>)
    upsample_forward_planes(const planes_job<T> job) {
  const int area = job.target_area.divisor();
  const divider::division warp = job.target_area.divide(static_cast<int>(warp_in_grid()));
  const divider::division place = job.target_area.divide(warp.remainder * warp_size + lane());
  const divider::division pixel = job.target_width.divide(place.remainder);
  const int first_plane = warp.quotient * job.planes_per_thread * planes_per_group + place.quotient;
  const int groups = min(job.planes_per_thread,
                         (job.planes - first_plane + planes_per_group - 1) / planes_per_group);
  if (groups <= 0) return;

  const taps<real_of<T>> down = job.rows.taps_of(pixel.quotient);
  const taps<real_of<T>> across = job.columns.taps_of(pixel.remainder);
  const T* const plane = job.source + std::int64_t{first_plane} * job.source_area;
  const T* const upper = plane + down.low * job.columns.inputs;
  const T* const lower = plane + down.high * job.columns.inputs;
  T* const target = job.target + std::int64_t{first_plane} * area + place.remainder;
  constexpr int group_bytes = planes_per_group * static_cast<int>(sizeof(T));
  const int source_bytes = job.source_area * group_bytes;

  const auto blend = [&](const T* row, int group) {
    return fma(across.weight,
               load_one<load_kind::read_only>(step_from(row + across.high, group, source_bytes)),
               (1 - across.weight) * load_one<load_kind::read_only>(
                                         step_from(row + across.low, group, source_bytes)));
  };
#pragma unroll 1
  for (int group = 4; group < groups; ++group) {
    prefetch_to_l2(step_from(lower + across.low, group, source_bytes));
  }
#pragma unroll 4
  for (int group = 0; group < groups; ++group) {
    round_to(*step_from(target, group, area * group_bytes),
             fma(down.weight, blend(lower, group), (1 - down.weight) * blend(upper, group)));
  }
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
