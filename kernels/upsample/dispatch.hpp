// Picks the tiled kernel and its strips. Block sizes are the planner's business.
#pragma once

#include <launchfit/kernels/upsample.hpp>
#include <launchfit/launchfit.hpp>

#include "kernels/upsample/backward.hpp"
#include "kernels/upsample/forward.hpp"
#include "kernels/upsample/layout.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
struct tiled_launch {
  void (*kernel)(tiled_job<T>);
  work what;
  tiled_job<T> job;
};

template <class T>
resampling<T> describe_resampling(direction way, const tensor_view<const T>& source,
                                  const tensor_view<T>& target, const upsample_options& options) {
  const nchw& input = way == direction::forward ? source.size : target.size;
  const nchw& output = way == direction::forward ? target.size : source.size;
  return {with_canonical_strides(source),
          with_canonical_strides(target),
          {input.h, output.h, options.align_corners, options.scale_h},
          {input.w, output.w, options.align_corners, options.scale_w}};
}

template <class T>
plane_view<T> by_planes(const tensor_view<T>& tensor) {
  return {tensor.data, tensor.stride.n, tensor.stride.c,
          static_cast<int>(tensor.stride.h) * static_cast<int>(sizeof(T)),
          static_cast<int>(tensor.stride.w)};
}

/// Cuts the target into tiles of `tile_elements`, and strips of at most `rows`.
template <class T>
tiled_job<T> tile(const resampling<T>& whole, int tile_elements, int rows) {
  const nchw& size = whole.target.size;
  const std::int64_t inner = inner_channels(whole);
  const line target_line{divider(inner), divider(size.w), divider(size.c / inner),
                         static_cast<int>(size.n * size.c * size.w)};
  tiled_job<T> job{
      by_planes(whole.source), by_planes(whole.target), whole.rows, whole.columns, target_line,
      static_cast<int>(size.h)};
  job.tiles = divider(ceil_div(target_line.length, tile_elements));
  job.strip_rows = ceil_div(job.target_rows, ceil_div(job.target_rows, rows));
  return job;
}

template <class T>
std::int64_t strip_count(const tiled_job<T>& job) {
  return std::int64_t{job.tiles.divisor()} * ceil_div(job.target_rows, job.strip_rows);
}

/// Tall strips spread the cost of starting one. Short ones give a small problem enough warps.
template <class T>
tiled_launch<T> warp_per_strip(void (*kernel)(tiled_job<T>), const device_limits& gpu,
                               const resampling<T>& whole, int tile_elements, int tallest) {
  const std::int64_t enough_warps = std::int64_t{gpu.sm_count} * 64;
  const std::int64_t rows = whole.target.size.count() / (tile_elements * enough_warps);
  const tiled_job<T> job =
      tile(whole, tile_elements,
           static_cast<int>(larger<std::int64_t>(1, smaller<std::int64_t>(rows, tallest))));
  return {kernel, cover(strip_count(job) * warp_size).wide_index(), job};
}

template <class T>
tiled_launch<T> choose_forward(const device_limits& gpu, const resampling<T>& whole) {
  constexpr int width = pack_width<T>;
  if (pixels_are_packs(whole)) {
    return warp_per_strip(upsample_forward<T, width, 1, packed_reader>, gpu, whole,
                          warp_size * width, 8);
  }
  // A strip should read only a few rows, and 16-bit strips need more rows to pay for their set-up.
  const int rows = whole.rows.ratio > 1 ? 4 : sizeof(T) == 2 && whole.rows.ratio <= 0.5F ? 16 : 8;
  if (target_rows_are_packs(whole)) {
    return warp_per_strip(upsample_forward<T, width, 1, gathering_reader>, gpu, whole,
                          warp_size * width, rows);
  }
  return warp_per_strip(upsample_forward<T, 1, 4, gathering_reader>, gpu, whole, warp_size * 4,
                        sizeof(T) == 2 ? 2 * rows : rows);
}

template <class T>
tiled_launch<T> choose_backward(const device_limits& gpu, const resampling<T>& whole) {
  const int column_scale = whole.columns.outputs / whole.columns.inputs;
  const int row_scale = whole.rows.outputs / whole.rows.inputs;
  if (column_scale < 8 && row_scale < 16 && pixels_are_packs(whole)) {
    return warp_per_strip(upsample_backward<T, pack_width<T>, 2>, gpu, whole,
                          warp_size * pack_width<T>, row_scale < 4 ? 8 : 4);
  }

  // Lanes share a column until each has about eight taps, while a pixel keeps up to eight lanes.
  const int sharing = log2_of(
      smaller((column_scale + 1) / 4, warp_size / ceil_power_of_two(inner_channels(whole), 8)));
  const int tile_elements = warp_size >> sharing;
  tiled_launch<T> chosen = warp_per_strip(upsample_backward<T, 1, 8>, gpu, whole, tile_elements,
                                          row_scale < 4   ? 32
                                          : row_scale < 7 ? 16
                                                          : 8);
  chosen.job.lanes_per_column_log2 = sharing;

  if (row_scale >= 16 && chosen.job.strip_rows == 1 && strip_count(chosen.job) < gpu.sm_count * 8) {
    chosen.kernel = upsample_backward_split<T, 8>;
    chosen.what = blocks(strip_count(chosen.job))
                      .max_block(row_scale * 8)
                      .shared_per_thread(sizeof(real_of<T>));
  }
  return chosen;
}

template <class T>
tiled_launch<T> choose_launch(const device_limits& gpu, direction way, const resampling<T>& whole) {
  return way == direction::forward ? choose_forward(gpu, whole) : choose_backward(gpu, whole);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
