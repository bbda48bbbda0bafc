// Cuts a target into the tiles and strips that tiling.hpp draws.
#pragma once

#include "kernels/common/chosen_launch.hpp"
#include "kernels/upsample/layout.hpp"
#include "kernels/upsample/tiling.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
plane_view<T> by_planes(const tensor_view<T>& tensor) {
  return {tensor.data, tensor.stride.n, tensor.stride.c,
          static_cast<int>(tensor.stride.h) * static_cast<int>(sizeof(T)),
          static_cast<int>(tensor.stride.w)};
}

inline line line_of(const nchw& size, std::int64_t inner_channels) {
  return {divider(inner_channels), divider(size.w), divider(size.c / inner_channels),
          static_cast<int>(size.n * size.c * size.w)};
}

/// Cuts the target into `tiles`, and strips of at most `rows`.
template <class T>
tiled_job<T> cut(const resampling<T>& whole, std::int64_t tiles, int rows) {
  const nchw& size = whole.target.size;
  tiled_job<T> job{by_planes(whole.source),
                   by_planes(whole.target),
                   whole.rows,
                   whole.columns,
                   line_of(size, inner_channels(whole)),
                   static_cast<int>(size.h)};
  const int strips = ceil_div(job.target_rows, rows);
  job.tiles = static_cast<int>(tiles);
  job.strip_rows = ceil_div(job.target_rows, strips);
  const auto tiles_per_row =
      ceil_div<std::int64_t>(tiles * job.target_line.row_length(), job.target_line.length);
  const auto bands = ceil_div<std::int64_t>(tiles, larger<std::int64_t>(tiles_per_row, 4));
  job.band_tiles = divider(ceil_div(tiles, bands));
  job.band_warps = divider(ceil_div(tiles, bands) * ceil_div(job.target_rows, job.strip_rows));
  return job;
}

template <class T>
std::int64_t tiles_of(const resampling<T>& whole, int tile_elements) {
  const nchw& size = whole.target.size;
  return ceil_div<std::int64_t>(size.n * size.c * size.w, tile_elements);
}

/// Tall strips spread the cost of starting one. Short ones give a small problem enough warps, and
/// keep the writes in flight close together, which memory prefers. The smallest GPUs have the most
/// bandwidth for each SM, and run short of instructions first.
inline int steps_per_warp(const device_limits& gpu, std::int64_t all_steps, int most,
                          int warps_per_sm) {
  const int taller = gpu.sm_count <= 4 ? 6 : gpu.sm_count <= 8 ? 2 : 1;
  const std::int64_t enough_warps = std::int64_t{gpu.sm_count} * warps_per_sm;
  return static_cast<int>(
      larger<std::int64_t>(1, smaller<std::int64_t>(all_steps / enough_warps, most * taller)));
}

template <class T>
tiled_job<T> cut_for_warps(const device_limits& gpu, const resampling<T>& whole, std::int64_t tiles,
                           int tallest, int warps_per_sm = 64) {
  return cut(whole, tiles, steps_per_warp(gpu, tiles * whole.target.size.h, tallest, warps_per_sm));
}

/// Many channels would spread neighbouring pixels, which read the same data, over several blocks.
/// So the line takes them a few cache lines at a time, and the L1 cache serves the second reading.
template <class T>
tiled_job<T> with_channels_in_groups(tiled_job<T> job, const resampling<T>& whole) {
  const std::int64_t group = 512 / sizeof(T);
  if (whole.target.size.c % group == 0) job.target_line = line_of(whole.target.size, group);
  return job;
}

template <class T>
std::int64_t strip_count(const tiled_job<T>& job) {
  return std::int64_t{job.band_warps.divisor()} * ceil_div(job.tiles, job.band_tiles.divisor());
}

/// The block's size is the planner's business.
template <class T>
chosen_launch warp_per_strip(void (*kernel)(tiled_job<T>), const tiled_job<T>& job) {
  return {kernel, cover(strip_count(job) * warp_size).wide_index(), job};
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
