// Picks the backward kernel and its strips. The figures come from a sweep over the benchmark's
// cases.
#pragma once

#include <cmath>

#include "kernels/upsample/backward_staged.hpp"
#include "kernels/upsample/cutting.hpp"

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

/// The most input pixels whose windows lie within `outputs` pixels wherever on the line they start.
template <class Real>
int pixels_within(const axis_map<Real>& axis, int outputs) {
  // A window's edge strays from where even spacing would put it, most of all at the axis's ends.
  const double spacing = static_cast<double>(axis.outputs) / axis.inputs;
  const auto stray = [&](int input) {
    const double centre = axis.centre;
    const double edge = (input + centre) * axis.inverse_ratio - centre;
    return axis.inputs == 1 ? 0 : edge - input * spacing;
  };
  const double early = std::fmin(0, std::fmin(stray(1), stray(axis.inputs - 1)));
  const double late = std::fmax(0, std::fmax(stray(1), stray(axis.inputs - 1)));
  const double rounding = 1.01 + axis.outputs * 1e-6;
  return static_cast<int>(std::fmax(0, (outputs - (late - early) - rounding) / spacing - 1));
}

/// The input pixels in the tile of a staging block of `warps`.
template <class T>
int staged_pixels(const resampling<T>& whole, int warps) {
  const int columns = warps * warp_size * staged_columns<T>;
  const auto channels = static_cast<int>(inner_channels(whole));
  // A tile's first window may start anywhere in a pack, but a tile of whole rows has no such loss.
  const int anywhere = pixels_within(whole.columns, (columns - pack_width<T> + 1) / channels);
  const int whole_rows = columns / channels / whole.columns.outputs * whole.columns.inputs;
  return 8 * whole_rows >= 7 * anywhere ? whole_rows : anywhere;
}

/// The share of a staging block's columns that no other block reads too, or leaves idle.
template <class T>
double staged_yield(const resampling<T>& whole, int warps) {
  const double spacing = static_cast<double>(whole.columns.outputs) / whole.columns.inputs;
  return staged_pixels(whole, warps) * spacing * static_cast<double>(inner_channels(whole)) /
         (warps * warp_size * staged_columns<T>);
}

/// Four warps stage 33 KB, which every GPU has room for.
constexpr int most_staging_warps = 4;

template <class T>
chosen_launch backward_by_staging(const resampling<T>& whole) {
  int warps = 2;
  while (warps < most_staging_warps && staged_yield(whole, warps) < 0.9) warps *= 2;

  const nchw& size = whole.target.size;
  const std::int64_t channels = inner_channels(whole);
  const auto pixels = static_cast<int>(size.n * size.c / channels * size.w);
  const int tile_pixels = staged_pixels(whole, warps);
  staged_job<T> job{
      cut(whole, ceil_div(pixels, tile_pixels), whole.rows.ratio < 0.2F ? 8 : staged_rows),
      line_of(whole.source.size, channels), tile_pixels, pixels};
  job.tiled.rows_ahead = sizeof(T) == 2 ? 8 : 0;
  const work what =
      blocks(strip_count(job.tiled))
          .block(warps * warp_size)
          .shared_per_warp(staged_index(warp_size * staged_columns<T>) * sizeof(real_of<T>));
  return {rows_are_packs(whole.source, channels)
              ? upsample_backward_staged<T, pack_width<T>, 4, false>
              : upsample_backward_staged<T, 1, 4, false>,
          what, job};
}

template <class T, int Width>
chosen_launch backward_by_columns(const device_limits& gpu, const resampling<T>& whole) {
  const int column_scale = whole.columns.outputs / whole.columns.inputs;
  const int row_scale = whole.rows.outputs / whole.rows.inputs;
  // Lanes share a column until each has about eight taps, while a pixel keeps up to eight lanes.
  const int lanes_per_pixel = ceil_power_of_two(inner_channels(whole) / Width, Width == 1 ? 8 : 4);
  const int sharing = log2_of(smaller((column_scale + 1) / 4, warp_size / lanes_per_pixel));
  const int tallest = Width > 1 ? (row_scale < 4 ? 8 : 4)
                                : (row_scale < 4   ? 32
                                   : row_scale < 7 ? 16
                                                   : 8);
  tiled_job<T> job =
      cut_for_warps(gpu, whole, tiles_of(whole, (warp_size >> sharing) * Width), tallest);
  job.lanes_per_column_log2 = sharing;
  job.rows_ahead = 2;

  constexpr int rows_at_once = Width > 1 ? 2 : 8;
  if (row_scale < 16 || job.strip_rows > 1 || strip_count(job) >= gpu.sm_count * 8) {
    return warp_per_strip(upsample_backward<T, Width, rows_at_once, column_window>, job);
  }
  constexpr int rows_per_warp = Width > 1 ? 4 : 8;
  const int warps = smaller(2 * row_scale / rows_per_warp, most_warps_per_block);
  return {upsample_backward_split<T, Width, rows_per_warp>,
          blocks(strip_count(job))
              .max_block(warps * warp_size)
              .shared_per_thread(sizeof(pack<T, Width>)),
          job};
}

template <class T>
chosen_launch choose_backward(const device_limits& gpu, const resampling<T>& whole) {
  constexpr int width = pack_width<T>;
  if (pixels_are_packs(whole) && whole.columns.outputs / whole.columns.inputs < 100000000)
    return backward_by_columns<T, width>(gpu, whole);

  const std::int64_t channels = inner_channels(whole);
  if (windows_are_narrow(whole.columns) && rows_are_packs(whole.target, channels) && 1) {
    constexpr int narrow_width = smaller(width, 4);  // Eight windows would spill registers.
    const int tallest = sizeof(T) == 2 ? 24 : 16;
    tiled_job<T> job =
        cut_for_warps(gpu, whole, tiles_of(whole, warp_size * narrow_width), tallest);
    job.rows_ahead = 4;
    return warp_per_strip(upsample_backward<T, narrow_width, 2, narrow_windows>, job);
  }

  // Staging pays where the walk down leaves fewer rows than it reads, and windows are not huge.
  const bool stages = whole.rows.outputs > whole.rows.inputs &&
                      whole.rows.outputs / whole.rows.inputs < 16 &&
                      whole.columns.outputs > whole.columns.inputs &&
                      staged_yield(whole, most_staging_warps) * 100 >= (sizeof(T) == 2 ? 50 : 50);
  return stages ? backward_by_staging(whole) : backward_by_columns<T, 1>(gpu, whole);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
