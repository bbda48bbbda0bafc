// Says when slabs can be used and are the faster, and picks their size. The numbers come from
// sweeps on an H200.
#pragma once

#include "kernels/upsample/backward_slab.hpp"
#include "kernels/upsample/choose_backward.hpp"
#include "kernels/upsample/choose_forward.hpp"
#include "kernels/upsample/forward_slab.hpp"
#include "kernels/upsample/slab_cutting.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Whether every input is near an output, and the two end together. A given scale may disagree with
/// the sizes, and then nothing bounds a slab's source.
inline bool is_regular(const axis_map<float>& axis, double least_ratio) {
  const double end = (axis.outputs - 1.0 + axis.centre) * axis.ratio - axis.centre;
  return axis.ratio >= least_ratio && axis.ratio <= 1.9 && std::abs(end - axis.last) <= 0.5 &&
         axis.rounding() < 0.05;
}

/// A small job is over before a block has found its taps. That goes for larger ones too where the
/// other kernels are quick: on pixels of whole packs, and forward on shrinking rows.
template <class T>
bool can_take_slabs(const device_limits& gpu, const resampling<T>& whole, double least_ratio) {
  const std::int64_t elements = whole.source.size.count() + whole.target.size.count();
  const bool has_quick_rival = pixels_are_packs(whole) ||
                               (whole.rows.ratio > 1 && whole.target.size.h == whole.rows.outputs);
  const std::int64_t least = std::int64_t{gpu.sm_count} * (has_quick_rival ? 32768 : 8192);
  return gpu.sm == 90 && elements >= least && elements <= (1 << 30) &&
         inner_channels(whole) <= 128 && is_regular(whole.rows, least_ratio) &&
         is_regular(whole.columns, least_ratio) && are_dense_alike(whole);
}

/// The first of 4, 6 and 8 warps that leaves few columns idle, or else the best of them.
template <class Way, class T>
slab_width choose_width(const resampling<T>& whole) {
  slab_width best = width_for<Way>(whole, 4);
  for (int warps = 6; warps <= max_slab_warps && best.yield < 0.93; warps += 2) {
    const slab_width wider = width_for<Way>(whole, warps);
    if (wider.yield > best.yield) best = wider;
  }
  return best;
}

/// Resident blocks take the slabs in turn. Where that cannot be done, it returns `otherwise`.
template <class Way, class T>
chosen_launch by_slabs(const device_limits& gpu, const resampling<T>& whole,
                       chosen_launch (*otherwise)(const device_limits&, const resampling<T>&)) {
  const auto kernel = upsample_slabs<T, Way>;
  const result<kernel_resources> resources = try_resources(kernel);
  if (!resources.ok() || resources->compiled_sm != 90) return otherwise(gpu, whole);

  // Tall slabs read fewer rows twice, but an SM must hold enough warps, and have work for them.
  constexpr int enough_warps = 10;
  const slab_width across = choose_width<Way>(whole);
  const int threads = (across.warps + 1) * warp_size;
  const auto height = static_cast<int>(whole.target.size.h);
  for (const int rows : {height <= 40 && across.tiles == 1 ? height : 12, 12, 8, 6, 4}) {
    const slab_cut<T> cut = cut_into_slabs<Way>(whole, across, rows);
    const int resident = blocks_per_sm(gpu, *resources, threads, cut.shared_bytes);
    const auto with_work = std::int64_t{cut.job.slabs} * across.tiles / gpu.sm_count;
    if (rows != 4 && smaller<std::int64_t>(resident, with_work) * across.warps < enough_warps)
      continue;
    // TMA is slow with many short runs.
    if (resident == 0 ||
        (cut.job.runs == slab_runs::rows_of_plane && across.planes > 4 * cut.job.slab_rows))
      break;
    const int per_tile = larger(1, smaller(cut.job.slabs, resident * gpu.sm_count / across.tiles));
    return {kernel, exact(per_tile * across.tiles, threads).shared(cut.shared_bytes), cut.job};
  }
  return otherwise(gpu, whole);
}

/// Forward, they pay for 16-bit rows that are not aligned. At large scales few elements are read,
/// and only long planar rows gain.
template <class T, std::enable_if_t<sizeof(T) == 2, int> = 0>
chosen_launch forward_with_slabs(const device_limits& gpu, const resampling<T>& whole) {
  const std::int64_t channels = inner_channels(whole);
  const bool is_long_and_planar = channels == 1 && whole.target.size.w > max_staged_row;
  const bool pays = !rows_are_packs(whole.target, channels) &&
                    can_take_slabs(gpu, whole, is_long_and_planar ? 0.1 : 0.26);
  return pays ? by_slabs<forward_slab<T>>(gpu, whole, choose_forward<T>)
              : choose_forward(gpu, whole);
}

template <class T, std::enable_if_t<sizeof(T) != 2, int> = 0>
chosen_launch forward_with_slabs(const device_limits& gpu, const resampling<T>& whole) {
  return choose_forward(gpu, whole);
}

/// Backward, they pay unless the scale is whole. Float also has bytes enough for the other
/// kernels' instructions, where its rows are aligned and either interleaved or shrinking.
template <class T, std::enable_if_t<sizeof(T) != 8, int> = 0>
chosen_launch backward_with_slabs(const device_limits& gpu, const resampling<T>& whole) {
  const std::int64_t channels = inner_channels(whole);
  const bool is_awkward = !rows_are_packs(whole.source, channels) ||
                          (channels == 1 && !windows_are_narrow(whole.columns));
  const bool pays = (sizeof(T) == 2 || is_awkward) &&
                    can_take_slabs(gpu, whole, 2.05 / max_slab_taps) &&
                    backward_scale_of(whole) <= 1;
  return pays ? by_slabs<backward_slab<T>>(gpu, whole, choose_backward<T>)
              : choose_backward(gpu, whole);
}

template <class T, std::enable_if_t<sizeof(T) == 8, int> = 0>
chosen_launch backward_with_slabs(const device_limits& gpu, const resampling<T>& whole) {
  return choose_backward(gpu, whole);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
