// Picks the forward kernel and its strips. The numbers come from sweeps of the benchmark on an
// H100 and an H200.
#pragma once

#include "kernels/upsample/cutting.hpp"
#include "kernels/upsample/forward.hpp"
#include "kernels/upsample/forward_planes.hpp"
#include "kernels/upsample/forward_staged.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
chosen_launch forward_by_planes(const device_limits& gpu, const resampling<T>& whole) {
  const nchw& size = whole.target.size;
  const std::int64_t area = size.h * size.w;
  const auto groups = ceil_div<std::int64_t>(size.n * size.c, planes_per_group);
  const int steps = steps_per_warp(gpu, groups * area, 32, 64);
  const planes_job<T> job{whole.source.data,
                          whole.target.data,
                          whole.rows,
                          whole.columns,
                          divider(size.w),
                          divider(area),
                          whole.rows.inputs * whole.columns.inputs,
                          static_cast<int>(size.n * size.c),
                          steps};
  const std::int64_t warps = ceil_div<std::int64_t>(groups, steps) * area;
  return {upsample_forward_planes<T>, cover(warps * warp_size).wide_index(), job};
}

template <class T>
bool suits_forward_by_planes(const resampling<T>& whole) {
  const nchw& from = whole.source.size;
  const nchw& to = whole.target.size;
  return to.w * sizeof(T) < 64 && to.n * to.c >= planes_per_group &&
         larger(from.h * from.w, to.h * to.w) <= (1 << 16) && are_dense_planes(whole);
}

template <class T>
chosen_launch forward_with_shifts(const device_limits& gpu, const resampling<T>& whole,
                                  int tallest) {
  constexpr int width = pack_width<T>;
  const nchw& size = whole.target.size;
  const std::int64_t row_length = size.w * inner_channels(whole);
  const auto packs = ceil_div<std::int64_t>(row_length + width - 1, width);
  const std::int64_t planes = size.n * size.c * size.w / row_length;
  tiled_job<T> job =
      cut_for_warps(gpu, whole, ceil_div<std::int64_t>(planes * packs, storing_lanes), tallest);
  job.packs_per_row = divider(packs);
  return warp_per_strip(upsample_forward<T, width, 1, gathering_reader, shifting_writer>, job);
}

template <class T>
chosen_launch forward_by_staging(const device_limits& gpu, const resampling<T>& whole) {
  const nchw& size = whole.target.size;
  const auto length = static_cast<int>(size.w * inner_channels(whole));
  const int planes = max_staged_row / length;
  // At most 8 KB for each warp, on any GPU.
  const std::int64_t tiles = tiles_of(whole, planes * length);
  constexpr int tallest = 64 / sizeof(T);
  const tiled_job<T> tiled =
      cut(whole, tiles, smaller(tallest, steps_per_warp(gpu, tiles * size.h, tallest, 48)));
  const int pitch = round_up(tiled.strip_rows * length + pack_width<T> - 1, pack_width<T>);
  const work what = cover(strip_count(tiled) * warp_size)
                        .wide_index()
                        .shared_per_warp(planes * pitch * static_cast<int>(sizeof(T)));
  return {upsample_forward_staged<T>, what,
          staged_forward_job<T>{tiled, divider(length), planes, pitch}};
}

/// The kernel for aligned rows that grow by a whole `scale`, or by none.
template <class T>
auto forward_kernel_for(int scale) {
  constexpr int width = pack_width<T>;
  constexpr int larger_scale = smaller(width, 4);
  return scale == 2 ? upsample_forward<T, width, 1, whole_scale<2>::reader>
         : scale == larger_scale
             ? upsample_forward<T, width, 1, whole_scale<larger_scale>::template reader>
             : upsample_forward<T, width, 1, gathering_reader>;
}

template <class T>
chosen_launch choose_forward(const device_limits& gpu, const resampling<T>& whole) {
  constexpr int width = pack_width<T>;
  constexpr bool is_16_bit = sizeof(T) == 2;
  const auto in_tiles = [&](int tile_elements, int tallest) {
    return cut_for_warps(gpu, whole, tiles_of(whole, tile_elements), tallest);
  };
  if (pixels_are_packs(whole)) {
    return warp_per_strip(upsample_forward<T, width, 1, packed_reader>,
                          in_tiles(warp_size * width, is_16_bit ? 5 : 4));
  }

  // A strip should read only a few rows, and 16-bit strips need more rows to pay for their set-up.
  int rows = !is_16_bit ? 5 : whole.rows.ratio <= 0.25F ? 12 : 9;
  if (whole.rows.ratio > 1) rows = is_16_bit ? 4 : 2;
  const std::int64_t channels = inner_channels(whole);
  if (rows_are_packs(whole.target, channels)) {
    const int scale = channels == 1 ? whole_scale_of(whole.columns, whole.source, width) : 0;
    if (scale == 2 || scale == 4) rows = smaller(rows, 6);
    return warp_per_strip(forward_kernel_for<T>(scale), in_tiles(warp_size * width, rows));
  }
  if (suits_forward_by_planes(whole)) return forward_by_planes(gpu, whole);

  const std::int64_t row_length = whole.target.size.w * channels;
  if (rows_are_runs(whole.target, channels)) {
    if (row_length > max_staged_row) {
      const int for_large_scales = is_16_bit ? 48 : 6;
      return forward_with_shifts(gpu, whole,
                                 whole.rows.ratio <= 0.25F ? for_large_scales : rows * 3 / 2);
    }
    if (whole.target.stride.h == row_length) return forward_by_staging(gpu, whole);
  }
  return warp_per_strip(upsample_forward<T, 1, 4, gathering_reader>,
                        in_tiles(warp_size * 4, 2 * rows));
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
