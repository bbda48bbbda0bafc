// Picks the backward kernel and its strips. The numbers come from sweeps of the benchmark on an
// H100 and an H200.
#pragma once

#include <cmath>
#include <type_traits>

#include "kernels/upsample/backward_whole.hpp"
#include "kernels/upsample/choose_staged.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Whether no input is read by more than two outputs. A scale that disagrees with the sizes can
/// crowd any number of them onto the last input.
template <class Real>
bool windows_are_narrow(const axis_map<Real>& axis) {
  const Real third_last = static_cast<Real>(axis.outputs - 3) + axis.centre;
  return axis.ratio >= 1 &&
         (axis.outputs < 3 || std::fma(axis.ratio, third_last, -axis.centre) < axis.last - 1);
}

template <class T, int Width>
chosen_launch backward_by_columns(const device_limits& gpu, const resampling<T>& whole) {
  const int column_scale = whole.columns.outputs / whole.columns.inputs;
  const int row_scale = whole.rows.outputs / whole.rows.inputs;
  // Lanes share a column until each has about eight taps, while a pixel keeps a few lanes. A large
  // GPU is short of loads in flight rather than of instructions, so there it is four taps of packs.
  const bool is_wide = Width > 1 && gpu.sm_count >= 64;
  const int lanes_per_pixel = ceil_power_of_two(inner_channels(whole) / Width, Width == 1 ? 8 : 2);
  const int sharing =
      log2_of(smaller((column_scale + 1) / (is_wide ? 2 : 4), warp_size / lanes_per_pixel));
  const int tallest = Width > 1 || row_scale >= 7 ? 8 : row_scale >= 4 ? 16 : 32;
  // A strip also reads the outputs of the row beyond it, so at larger scales fewer warps are
  // better.
  const int warps_per_sm = Width == 1 || row_scale < 3 ? 48 : is_wide && row_scale >= 16 ? 8 : 16;
  tiled_job<T> job = cut_for_warps(gpu, whole, tiles_of(whole, (warp_size >> sharing) * Width),
                                   tallest, warps_per_sm);
  job.lanes_per_column_log2 = sharing;

  if (Width > 1) job = with_channels_in_groups(job, whole);
  constexpr int rows_at_once = Width > 1 ? 2 : 8;
  if (row_scale < 16 || job.strip_rows > 1 || strip_count(job) >= gpu.sm_count * 8) {
    return warp_per_strip(upsample_backward<T, Width, rows_at_once, column_window>, job);
  }
  constexpr int rows_per_warp = Width > 1 ? 2 : 8;
  const int warps = smaller(2 * row_scale / rows_per_warp, max_warps_per_block);
  const work what = blocks(strip_count(job))
                        .max_block(warps * warp_size)
                        .shared_per_thread(sizeof(pack<T, Width>));
  return chosen_launch(upsample_backward_split<T, Width, rows_per_warp>, what, job)
      .always_in_one_shape();
}

/// The whole scale of the columns, if backward_whole.hpp can take it. Otherwise 0.
template <class T>
int backward_scale_of(const resampling<T>& whole) {
  return inner_channels(whole) == 1 && rows_are_packs(whole.source, 1)
             ? whole_scale_of(whole.columns, whole.target, whole_scale_columns)
             : 0;
}

/// Doubles are never short of instructions, which is all that these kernels save.
template <class T, std::enable_if_t<sizeof(T) != 8, int> = 0>
chosen_launch backward_in_general(const device_limits& gpu, const resampling<T>& whole) {
  const int scale = backward_scale_of(whole);
  if (scale > 1) {
    const int tile = whole_scale_lanes * whole_scale_columns / scale;
    const tiled_job<T> job = cut_for_warps(gpu, whole, tiles_of(whole, tile), 12, 48);
    return warp_per_strip(scale == 2   ? upsample_backward_whole<T, 2>
                          : scale == 4 ? upsample_backward_whole<T, 4>
                                       : upsample_backward_whole<T, 8>,
                          job);
  }
  return suits_staging(gpu, whole) ? backward_by_staging(whole)
                                   : backward_by_columns<T, 1>(gpu, whole);
}

template <class T, std::enable_if_t<sizeof(T) == 8, int> = 0>
chosen_launch backward_in_general(const device_limits& gpu, const resampling<T>& whole) {
  return backward_by_columns<T, 1>(gpu, whole);
}

template <class T>
chosen_launch choose_backward(const device_limits& gpu, const resampling<T>& whole) {
  constexpr int width = pack_width<T>;
  if (pixels_are_packs(whole)) return backward_by_columns<T, width>(gpu, whole);

  const std::int64_t channels = inner_channels(whole);
  if (windows_are_narrow(whole.columns) && rows_are_packs(whole.target, channels)) {
    constexpr int narrow_width = smaller(width, 4);  // Eight windows would spill registers.
    const int tallest = sizeof(T) == 2 ? 24 : 8;
    const tiled_job<T> job =
        cut_for_warps(gpu, whole, tiles_of(whole, warp_size * narrow_width), tallest);
    return warp_per_strip(upsample_backward<T, narrow_width, 2, narrow_windows>, job);
  }

  return backward_in_general(gpu, whole);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
