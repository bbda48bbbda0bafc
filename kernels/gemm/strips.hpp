// The way from a warp's sums to C, a few columns at a time through shared memory. Whatever layout
// the sums have in registers, neighbouring lanes then write neighbours in C. Slices add up here.
#pragma once

#include "kernels/gemm/output.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// It takes the place of the stages, so the block must have finished with those. Row i of a
/// strip is at i ^ `RowSwap`.
template <class T, class Tile, int Columns, int RowSwap = 0>
class alignas(32) output_strips {
 public:
  /// With this padding, the lanes of each matrix instruction's layout store to different banks.
  static constexpr int pitch = Tile::warp_rows + pack_width<real_of<T>>;
  using strip = real_of<T>[Columns][pitch];

  __device__ strip& own() { return strips_[threadIdx.x / warp_size]; }

  /// Writes out what every warp has put in its `own` strip, whose column i is `column_of(i)` of the
  /// warp's share. The whole block must call it.
  template <class ColumnOf>
  __device__ void flush(const tile_of_c<T>& c, ColumnOf column_of) const {
    synchronise();
    if (c.takes_runs_of(pack_width<T>)) {
      write<pack_width<T>>(c, column_of);
    } else {
      write<1>(c, column_of);
    }
    synchronise();
  }

 private:
  __device__ static void synchronise() { Tile::slices == 1 ? __syncwarp() : __syncthreads(); }

  template <int Width, class ColumnOf>
  __device__ void write(const tile_of_c<T>& c, ColumnOf column_of) const {
    constexpr unsigned rows = Tile::warp_rows;
    const auto first = static_cast<unsigned>(Tile::own_slice() * warp_size + lane());
#pragma unroll 1
    for (unsigned at = first * Width; at < Columns * rows; at += Tile::slices * warp_size * Width) {
      const auto row = static_cast<int>(at % rows);
      const auto column = static_cast<int>(at / rows);
      const auto sums_of = [&](int slice) {
        const strip& from = strips_[slice * Tile::warps_per_slice + Tile::place_in_slice()];
        return pack<T, Width>::load_wide(&from[column][Width == 1 ? row ^ RowSwap : row]);
      };
      pack<T, Width> total = sums_of(0);
#pragma unroll
      for (int slice = 1; slice < Tile::slices; ++slice) total.add(1, sums_of(slice));
      pack<T, Width> in_order;
#pragma unroll
      for (int i = 0; i < Width; ++i) in_order.values[i] = total.values[(i ^ RowSwap) % Width];
      c.write(Tile::own_row() + row, Tile::own_column() + column_of(column), in_order);
    }
  }

  strip strips_[Tile::warps];
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
