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
  job.tiles = divider(tiles);
  job.strip_rows = ceil_div(job.target_rows, ceil_div(job.target_rows, rows));
  return job;
}

template <class T>
std::int64_t tiles_of(const resampling<T>& whole, int tile_elements) {
  const nchw& size = whole.target.size;
  return ceil_div<std::int64_t>(size.n * size.c * size.w, tile_elements);
}

/// Tall strips spread the cost of starting one. Short ones give a small problem enough warps.
inline int steps_per_warp(const device_limits& gpu, std::int64_t all_steps, int most) {
  const std::int64_t enough_warps = std::int64_t{gpu.sm_count} * 64;
  return static_cast<int>(
      larger<std::int64_t>(1, smaller<std::int64_t>(all_steps / enough_warps, most)));
}

template <class T>
tiled_job<T> cut_for_warps(const device_limits& gpu, const resampling<T>& whole, std::int64_t tiles,
                           int tallest) {
  return cut(whole, tiles, steps_per_warp(gpu, tiles * whole.target.size.h, tallest));
}

template <class T>
std::int64_t strip_count(const tiled_job<T>& job) {
  return std::int64_t{job.tiles.divisor()} * ceil_div(job.target_rows, job.strip_rows);
}

/// The block's size is the planner's business.
template <class T>
chosen_launch warp_per_strip(void (*kernel)(tiled_job<T>), const tiled_job<T>& job) {
  return {kernel, cover(strip_count(job) * warp_size).wide_index(), job};
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
