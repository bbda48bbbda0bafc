// Picks the forward kernel and its strips. The numbers come from sweeps of the benchmark on an
// H200.
#pragma once

#include "kernels/upsample/cutting.hpp"
#include "kernels/upsample/forward.hpp"
#include "kernels/upsample/forward_planes.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
chosen_launch forward_by_planes(const device_limits& gpu, const resampling<T>& whole) {
  const nchw& size = whole.target.size;
  const std::int64_t area = size.h * size.w;
  const auto groups = ceil_div<std::int64_t>(size.n * size.c, planes_per_group);
  const int steps = steps_per_warp(gpu, groups * area, 32);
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
chosen_launch choose_forward(const device_limits& gpu, const resampling<T>& whole) {
  constexpr int width = pack_width<T>;
  constexpr bool is_16_bit = sizeof(T) == 2;
  const auto in_tiles = [&](int tile_elements, int tallest) {
    return cut_for_warps(gpu, whole, tiles_of(whole, tile_elements), tallest);
  };
  if (pixels_are_packs(whole)) {
    return warp_per_strip(upsample_forward<T, width, 1, packed_reader>,
                          in_tiles(warp_size * width, 8));
  }

  // A strip should read only a few rows, and 16-bit strips need more rows to pay for their set-up.
  int rows = is_16_bit && whole.rows.ratio <= 0.5F ? 12 : 8;
  if (whole.rows.ratio > 1) rows = is_16_bit ? 4 : 2;
  const std::int64_t channels = inner_channels(whole);
  if (rows_are_packs(whole.target, channels)) {
    return warp_per_strip(upsample_forward<T, width, 1, gathering_reader>,
                          in_tiles(warp_size * width, rows));
  }
  if (suits_forward_by_planes(whole)) return forward_by_planes(gpu, whole);
  // In a short row, too many of the packs would be ends.
  const bool long_rows = whole.target.size.w * channels >= (is_16_bit ? 128 : 64);
  if (long_rows && rows_are_runs(whole.target, channels)) {
    if (whole.rows.ratio <= 0.25F) rows = is_16_bit ? 48 : 12;
    return forward_with_shifts(gpu, whole, rows);
  }
  return warp_per_strip(upsample_forward<T, 1, 4, gathering_reader>,
                        in_tiles(warp_size * 4, is_16_bit ? 2 * rows : rows));
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
