// Cuts a gradient into the tiles of backward_staged.hpp, and says when that is worth it.
#pragma once

#include <cmath>

#include "kernels/upsample/backward_staged.hpp"
#include "kernels/upsample/cutting.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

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
  const int columns = warps * warp_size * staged_columns;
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
         (warps * warp_size * staged_columns);
}

/// Four warps stage 33 KB, which every GPU has room for.
constexpr int max_staging_warps = 4;

/// It needs a walk down that leaves fewer rows than it reads, and rows enough to pay for the
/// set-up. A block walks all of a window's height, so tall windows also need a few warps' work for
/// each SM.
template <class T>
bool suits_staging(const device_limits& gpu, const resampling<T>& whole) {
  const int row_scale = whole.rows.outputs / whole.rows.inputs;
  const nchw& size = whole.source.size;
  const std::int64_t warps = size.n * size.c * size.w / (std::int64_t{warp_size} * staged_columns) *
                             ceil_div(whole.rows.inputs, staged_rows);
  return whole.rows.outputs > whole.rows.inputs &&
         (row_scale < 16 || warps >= std::int64_t{3} * gpu.sm_count) &&
         whole.columns.outputs > whole.columns.inputs &&
         (row_scale >= 4 || whole.rows.inputs >= 2 * staged_rows) &&
         staged_yield(whole, max_staging_warps) >= 0.5;
}

template <class T>
chosen_launch backward_by_staging(const resampling<T>& whole) {
  int warps = 2;
  while (warps < max_staging_warps && staged_yield(whole, warps) < 0.9) warps *= 2;

  const nchw& size = whole.target.size;
  const std::int64_t channels = inner_channels(whole);
  const auto pixels = static_cast<int>(size.n * size.c / channels * size.w);
  const int tile_pixels = staged_pixels(whole, warps);
  const staged_job<T> job{cut(whole, ceil_div(pixels, tile_pixels), staged_rows),
                          line_of(whole.source.size, channels), tile_pixels, pixels};
  const work what =
      blocks(strip_count(job.tiled))
          .block(warps * warp_size)
          .shared_per_warp(staged_index(warp_size * staged_columns) * sizeof(real_of<T>));
  if (!rows_are_packs(whole.source, channels))
    return {upsample_backward_staged<T, 1, 4>, what, job};
  return {upsample_backward_staged<T, pack_width<T>, 4>, what, job};
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
