// How both directions share out the tensor that they write.
//
// Row y of every plane, laid end to end in the order of memory, is one long line. Planar and
// channels-last tensors then differ only in how a place on the line is found in the tensor:
//
//   planar          | n0 c0: x0 x1 x2 | n0 c1: x0 x1 x2 | n1 c0: ...
//   channels-last   | n0: x0c0 x0c1 x1c0 x1c1 x2c0 x2c1 | n1: ...
//
// A warp takes a tile of the line and walks down a strip of rows. All its lanes are on one row, so
// they never diverge, and narrow images fill warps as well as wide ones.
//
// Warps are numbered down a band of a few tiles, about a plane wide, before the next band. Those
// that run together then touch memory that lies together.
//
//                   |     band 0      |     band 1      |
//                   | tile 0 | tile 1 | tile 2 | tile 3 |
//           strip 0 | warp 0 | warp 1 | warp 4 | warp 5 |
//           strip 1 | warp 2 | warp 3 | warp 6 | warp 7 |
#pragma once

#include <cstdint>
#include <launchfit/model/device_limits.hpp>

#include "kernels/common/divider.hpp"
#include "kernels/common/elements.hpp"
#include "kernels/common/ptx.hpp"
#include "kernels/common/warps.hpp"
#include "kernels/upsample/sampling.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// A place on the line.
struct column {
  int n;
  int c;
  int x;
};

/// A tensor as the tiled kernels address it: 64 bits to reach a plane, and 32 within one.
template <class T>
struct plane_view {
  T* data;
  std::int64_t image_stride;
  std::int64_t channel_stride;
  int row_bytes;
  int column_stride;

  __device__ T* at(int n, int c, int x) const {
    return step_from(data + n * image_stride + c * channel_stride, x * column_stride);
  }
  __device__ T* down(T* from, int rows) const { return step_from(from, rows, row_bytes); }
};

struct line {
  divider inner_channels;  ///< Those within a pixel: all or a group of them, or 1 if planar.
  divider width;
  divider outer_channels;
  int length;

  __host__ __device__ int row_length() const { return inner_channels.divisor() * width.divisor(); }

  __device__ column locate(int place) const {
    const divider::division pixel = inner_channels.divide(place);
    const divider::division row = width.divide(pixel.quotient);
    const divider::division image = outer_channels.divide(row.quotient);
    return {image.quotient, image.remainder * inner_channels.divisor() + pixel.remainder,
            row.remainder};
  }
};

struct warp_strip {
  int tile;
  int first_row;
  int end_row;  ///< At most first_row for the grid's spare warps.
  bool is_odd;
};

/// Everything that a tiled kernel is given.
template <class T>
struct tiled_job {
  plane_view<const T> source;
  plane_view<T> target;
  axis_map<real_of<T>> rows;
  axis_map<real_of<T>> columns;
  line target_line;
  int target_rows;

  int tiles = 0;
  divider band_tiles = divider(1);
  divider band_warps = divider(1);
  int strip_rows = 0;
  divider packs_per_row = divider(1);  ///< For shifting_writer.
  int lanes_per_column_log2 = 0;       ///< For column_window.

  __device__ warp_strip strip(unsigned index) const {
    const divider::division band = band_warps.divide(static_cast<int>(index));
    const divider::division at = band_tiles.divide(band.remainder);
    const int tile = band.quotient * band_tiles.divisor() + at.remainder;
    const int first_row = at.quotient * strip_rows;
    return {tile, first_row, tile < tiles ? min(first_row + strip_rows, target_rows) : 0,
            at.quotient % 2 != 0};
  }
};

/// For __launch_bounds__ with 128 threads, which fit every GPU at any register count. Told how many
/// registers it may have, 64 or for double 128, the compiler issues all of a row's loads before it
/// waits for the first.
template <class T>
constexpr int resident_blocks = sizeof(T) == 8 ? 4 : 8;

__device__ inline unsigned warps_per_block() { return blockDim.x / warp_size; }
__device__ inline unsigned warp_in_grid() {
  return blockIdx.x * warps_per_block() + warp_in_block();
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
