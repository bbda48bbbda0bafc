// A warp's share of a tile for the 16-bit types, as squares of 16 x 16 floats.
#pragma once

#include "kernels/gemm/output.hpp"

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
#include "kernels/gemm/wmma.hpp"
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T, class Tile>
class half_sums;

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
template <class T, class Tile>
class half_sums {
 public:
  static constexpr int depth = 16;

  __device__ half_sums() {
#pragma unroll
    for (auto& squares : sums_) {
#pragma unroll
      for (auto& square : squares) wmma::fill_fragment(square, 0.0F);
    }
  }

  /// Takes `depth` steps from `k` on. `meanwhile` runs while the fragments load.
  template <bool AlongKInA, bool AlongKInB, class A, class B, class Meanwhile>
  __device__ void add_product(const A& of_a, const B& of_b, int k, Meanwhile meanwhile) {
    fragment<wmma::matrix_a, layout<AlongKInA>> a[down];
    fragment<wmma::matrix_b, layout<!AlongKInB>> b[across];
#pragma unroll
    for (int i = 0; i < down; ++i) load<AlongKInA>(a[i], of_a, Tile::own_row() + 16 * i, k);
#pragma unroll
    for (int j = 0; j < across; ++j) load<AlongKInB>(b[j], of_b, Tile::own_column() + 16 * j, k);
    meanwhile();
#pragma unroll
    for (int j = 0; j < across; ++j) {
#pragma unroll
      for (int i = 0; i < down; ++i) wmma::mma_sync(sums_[j][i], a[i], b[j], sums_[j][i]);
    }
  }

  /// A square's layout is opaque, so each strip of 16 columns passes through the spent ring. The
  /// whole block must call it.
  template <class Ring>
  __device__ void write(const tile_of_c<T, Tile::rows, Tile::columns>& c, Ring& spent) const {
    static_assert(sizeof(strips) <= sizeof(Ring), "the strips must fit in the ring");
    strip& own = reinterpret_cast<strips&>(spent)[threadIdx.x / 32];
    __syncthreads();
#pragma unroll
    for (int j = 0; j < across; ++j) {
#pragma unroll
      for (int i = 0; i < down; ++i) {
        wmma::store_matrix_sync(&own[0][16 * i], sums_[j][i], Tile::warp_rows + 4,
                                wmma::mem_col_major);
      }
      __syncwarp();
      write_strip(own, Tile::own_column() + 16 * j, c);
      __syncwarp();
    }
  }

 private:
  static constexpr int down = Tile::warp_rows / 16;
  static constexpr int across = Tile::warp_columns / 16;

  using strip = float[16][Tile::warp_rows + 4];
  using strips = strip[Tile::threads / 32];

  template <class Use, class Layout = void, class Element = T>
  using fragment = wmma::fragment<Use, 16, 16, 16, Element, Layout>;

  template <bool RowMajor>
  using layout = std::conditional_t<RowMajor, wmma::row_major, wmma::col_major>;

  template <bool KContiguous, class Fragment, class Padded>
  __device__ static void load(Fragment& into, const Padded& tile, int along, int k) {
    load_shared(into, tile.template at<KContiguous>(along, k), Padded::pitch(KContiguous));
  }

  __device__ static void write_strip(const strip& from, int column,
                                     const tile_of_c<T, Tile::rows, Tile::columns>& c) {
    constexpr int rows = Tile::warp_rows;
    if (!c.is_whole()) {
#pragma unroll 4
      for (int at = lane(); at < 16 * rows; at += 32)
        c.write_one(Tile::own_row() + at % rows, column + at / rows, from[at / rows][at % rows]);
      return;
    }
#pragma unroll
    for (int first = 0; first < 16 * rows; first += 32 * 8) {
      const int at = first + lane() * 8;
      const auto* const halves = reinterpret_cast<const float4*>(&from[at / rows][at % rows]);
      const float4 upper = halves[0];
      const float4 lower = halves[1];
      const pack<T, 8> run{
          {upper.x, upper.y, upper.z, upper.w, lower.x, lower.y, lower.z, lower.w}};
      c.write_whole(Tile::own_row() + at % rows, column + at / rows, run);
    }
  }

  fragment<wmma::accumulator, void, float> sums_[across][down];
};
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
