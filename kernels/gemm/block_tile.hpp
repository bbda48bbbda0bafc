// How a block's warps share a tile of C.
//
// A small tile has too few outputs for enough warps. So its warps also come in slices: each slice
// covers the whole tile, but takes only its own part of every stage along k.
//
//           Columns                         Depth
//        +------+------+             | slice 0 | slice 1 |
//   Rows | 0, 4 | 2, 6 |               warps     warps
//        +------+------+               0 to 3    4 to 7
//        | 1, 5 | 3, 7 |
//        +------+------+
#pragma once

#include "kernels/common/warps.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// `Resident` blocks fit the 64K registers of an SM, which bounds the registers of a thread.
template <int Rows, int Columns, int Depth, int WarpRows, int WarpColumns, int Slices, int Resident>
struct block_tile {
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int depth = Depth;
  static constexpr int warp_rows = WarpRows;
  static constexpr int warp_columns = WarpColumns;
  static constexpr int slices = Slices;
  static constexpr int resident = Resident;

  static constexpr int slice_depth = Depth / Slices;
  static constexpr int warps_per_slice = (Rows / WarpRows) * (Columns / WarpColumns);
  static constexpr int warps = warps_per_slice * Slices;
  static constexpr int threads = warp_size * warps;

  static_assert(Rows % WarpRows == 0 && Columns % WarpColumns == 0, "warps must cover the tile");
  static_assert(Depth % Slices == 0, "slices must cover a stage");
  static_assert(is_power_of_two(Rows) && is_power_of_two(Columns) && is_power_of_two(Depth),
                "every size must be a power of two");
  static_assert(threads <= max_threads_per_block, "a block has at most 1024 threads");

  __device__ static int place_in_slice() {
    return static_cast<int>(threadIdx.x / warp_size % warps_per_slice);
  }
  __device__ static int own_slice() {
    return Slices == 1 ? 0 : static_cast<int>(threadIdx.x / warp_size / warps_per_slice);
  }

  /// Where this warp's share starts.
  __device__ static int own_row() { return place_in_slice() % (Rows / WarpRows) * WarpRows; }
  __device__ static int own_column() { return place_in_slice() / (Rows / WarpRows) * WarpColumns; }
  __device__ static int own_k() { return own_slice() * slice_depth; }
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
