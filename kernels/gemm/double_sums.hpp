// A warp's share of a tile of doubles, as pieces of 16 x 8.
#pragma once

#include "kernels/gemm/dmma.hpp"
#include "kernels/gemm/output.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class Tile>
class double_sums {
 public:
  static constexpr int depth = 4;

  /// Takes `depth` steps from `k` on. `meanwhile` runs while the fragments load.
  template <bool AlongKInA, bool AlongKInB, class A, class B, class Meanwhile>
  __device__ void add_product(const A& of_a, const B& of_b, int k, Meanwhile meanwhile) {
    double_fragment a[2 * down];
    double_fragment b[across];
#pragma unroll
    for (int i = 0; i < 2 * down; ++i) a[i] = load<AlongKInA>(of_a, Tile::own_row() + 8 * i, k);
#pragma unroll
    for (int j = 0; j < across; ++j) b[j] = load<AlongKInB>(of_b, Tile::own_column() + 8 * j, k);
    meanwhile();
#pragma unroll
    for (int j = 0; j < across; ++j) {
#pragma unroll
      for (int i = 0; i < down; ++i) multiply_doubles(sums_[j][i], a[2 * i], a[2 * i + 1], b[j]);
    }
  }

  template <class Ring>
  __device__ void write(const tile_of_c<double, Tile::rows, Tile::columns>& c,
                        Ring& /*spent*/) const {
    const int row = Tile::own_row() + lane() / 4;
    const int column = Tile::own_column() + lane() % 4 * 2;
#pragma unroll
    for (int j = 0; j < across; ++j) {
#pragma unroll
      for (int i = 0; i < 4 * down; ++i)
        c.write_one(row + i / 2 * 8, column + 8 * j + i % 2, sums_[j][i / 4][i % 4]);
    }
  }

 private:
  static constexpr int down = Tile::warp_rows / 16;
  static constexpr int across = Tile::warp_columns / 8;

  template <bool KContiguous, class Padded>
  __device__ static double_fragment load(const Padded& tile, int along, int k) {
    constexpr int pitch = Padded::pitch(KContiguous);
    return double_fragment::load(tile.template at<KContiguous>(along, k), KContiguous ? pitch : 1,
                                 KContiguous ? 1 : pitch);
  }

  double sums_[across][down][4] = {};
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
