// Cuts a target into the slabs of slab.hpp.
#pragma once

#include "kernels/upsample/layout.hpp"
#include "kernels/upsample/slab.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// How a block's threads lie across the target: on one tile of a row, or the rows of a few planes.
struct slab_width {
  int channels;
  int pixels;
  int tiles;
  int planes;
  int warps;
  double yield;  ///< The share of the threads' columns that are the target's.
};

/// With at most that many warps, whose columns must hold a pixel.
template <class Way, class T>
slab_width width_for(const resampling<T>& whole, int most_warps) {
  const nchw& size = whole.target.size;
  const auto channels = static_cast<int>(inner_channels(whole));
  const auto width = static_cast<int>(size.w);
  constexpr int per_warp = warp_size * Way::columns;
  const int most_pixels = most_warps * per_warp / channels;
  const int tiles = ceil_div(width, most_pixels);
  const int pixels = ceil_div(width, tiles);
  const int planes = smaller(static_cast<int>(size.n * size.c / channels), most_pixels / pixels);
  const int together = tiles > 1 ? 1 : planes;
  const int warps = ceil_div(together * pixels * channels, per_warp);
  return {channels, pixels, tiles,
          together, warps,  1.0 * together * width * channels / (tiles * warps * per_warp)};
}

template <class T>
struct slab_cut {
  slab_job<T> job;
  int shared_bytes;
};

/// `pixels` and `rows` are the most that a plane's part of a slab has.
template <class T>
slab_side<T> side_of(const tensor_view<T>& tensor, int channels, slab_runs kind, int pixels,
                     int rows) {
  constexpr int width = pack_width<std::remove_const_t<T>>;
  const auto height = static_cast<int>(tensor.size.h);
  const int length = static_cast<int>(tensor.size.w) * channels;
  // Room for a run's whole chunks, and then for the alignment of the next.
  const auto pitch = [](int run, int stride) {
    const int least = run + 2 * (width - 1);
    return least + ((stride - least) & (width - 1));
  };
  const bool by_rows = kind == slab_runs::row_of_tile;
  const int row_pitch = by_rows ? pitch(pixels * channels, length) : length;
  const int plane_pitch =
      kind == slab_runs::rows_of_plane ? pitch(rows * length, height * length) : rows * row_pitch;
  return {tensor.data,
          tensor.size.count(),
          height,
          length,
          by_rows ? length : height * length,
          by_rows ? row_pitch : plane_pitch,
          row_pitch,
          plane_pitch,
          0};
}

/// Into slabs of at most `most_rows`.
template <class Way, class T>
slab_cut<T> cut_into_slabs(const resampling<T>& whole, const slab_width& across, int most_rows) {
  const nchw& size = whole.target.size;
  const auto planes = static_cast<int>(size.n * size.c / across.channels);
  const auto height = static_cast<int>(size.h);
  const int strips = ceil_div(height, most_rows);
  const int rows = ceil_div(height, strips);
  const slab_runs kind = across.tiles > 1 ? slab_runs::row_of_tile
                         : strips > 1     ? slab_runs::rows_of_plane
                                          : slab_runs::all_planes;

  const int source_rows = kind == slab_runs::all_planes ? Way::sources(whole.rows)
                                                        : Way::most_sources(whole.rows, rows);
  slab_side<const T> source = side_of(whole.source, across.channels, kind,
                                      Way::most_sources(whole.columns, across.pixels), source_rows);
  slab_side<T> target = side_of(whole.target, across.channels, kind, across.pixels, rows);
  const auto room_for = [&](int plane_pitch) {
    return round_up(across.planes * plane_pitch + pack_width<T> - 1, pack_width<T>);
  };
  constexpr int barrier_bytes = 128;
  static_assert(slab_stages * sizeof(slab_stage) <= barrier_bytes, "they come first");
  source.staged_at = barrier_bytes / sizeof(T);
  target.staged_at = source.staged_at + room_for(source.plane_pitch);
  const int stage_pitch = room_for(source.plane_pitch) + room_for(target.plane_pitch);
  return {{source, target, whole.rows, whole.columns, kind, divider(across.channels),
           divider(across.pixels * across.channels), across.pixels, divider(across.tiles),
           divider(strips), planes, across.planes, rows, stage_pitch,
           ceil_div(planes, across.planes) * strips},
          (source.staged_at + slab_stages * stage_pitch) * static_cast<int>(sizeof(T))};
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
