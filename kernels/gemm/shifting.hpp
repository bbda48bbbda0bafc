// The 16-bit product on tensor cores through wmma, for any alignment and from sm_70 on.
//
// A block owns a tile of C and walks along k. While one stage is multiplied, the next arrives
// through registers:
//
//     global --shifting_feed--> [ stage | stage ] --fragments--> each warp's sums --strips--> C
#pragma once

#include "kernels/common/long_sums.hpp"
#include "kernels/gemm/block_tile.hpp"
#include "kernels/gemm/shifting_feed.hpp"
#include "kernels/gemm/strips.hpp"

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
#include "kernels/gemm/wmma.hpp"
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Tensor cores take bfloat16 from sm_80 on.
template <class T>
constexpr int shifting_sm = std::is_same<T, __half>::value ? 70 : 80;

template <class T, class Tile>
union shifting_memory {
  struct {
    padded_tile<T, Tile::rows, Tile::depth> a;
    padded_tile<T, Tile::columns, Tile::depth> b;
  } stages[2];
  output_strips<T, Tile, 16> strips;
};

template <class T, class Tile>
class shifting_block;

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
/// A warp's sums are squares of 16 x 16 floats.
template <class T, class Tile>
class shifting_block {
 public:
  __device__ explicit shifting_block(const gemm_job<T>& job)
      : job_(job), origin_(tile_order(job, Tile::rows, Tile::columns)[blockIdx.x]) {
#pragma unroll
    for (auto& square : sums_) wmma::fill_fragment(square, 0.0F);
  }

  __device__ void run() { multiply_and_write<8 * down * across, Tile::slices>(*this, job_); }

  __device__ float& operator[](int i) { return sums_[i / 8].x[i % 8]; }

 private:
  template <int, int, class Block, class Element>
  friend __device__ void multiply_and_write(Block&, const gemm_job<Element>&);

  static constexpr int down = Tile::warp_rows / 16;
  static constexpr int across = Tile::warp_columns / 16;
  static_assert(down > 0 && across > 0 && Tile::slice_depth >= 16, "wmma takes 16 x 16 x 16");

  /// Unrolled, the steps do their loads early. Large sums leave no registers for that.
  static constexpr int unrolled_steps = Tile::warp_rows > 32 ? 1 : Tile::slice_depth / 16;

  template <class Use, class Layout = void, class Element = T>
  using fragment = wmma::fragment<Use, 16, 16, 16, Element, Layout>;

  template <bool RowMajor>
  using layout = std::conditional_t<RowMajor, wmma::row_major, wmma::col_major>;

  template <int Extent>
  using feed = shifting_feed<T, Extent, Tile::depth, Tile::threads>;

  __device__ static auto& memory() { return shared_memory<shifting_memory<T, Tile>>(); }

  template <bool AlongKInA, bool AlongKInB>
  __device__ void multiply(lines_along_k<AlongKInA> in_a, lines_along_k<AlongKInB> in_b,
                           std::int64_t first, int depth) {
    auto& stages = memory().stages;
    const operand<T> from_a = in_a.known(job_.a);
    const operand<T> from_b = in_b.known(job_.b);
    feed<Tile::rows> a(from_a, start_in_a(job_, origin_, first));
    feed<Tile::columns> b(from_b, start_in_b(job_, origin_, first));

    // The first turn only fills a stage, and the last only multiplies one.
    int filling = 0;
#pragma unroll 1
    for (int to_feed = depth; to_feed > -Tile::depth; to_feed -= Tile::depth, filling ^= 1) {
      a.fetch(to_feed);
      b.fetch(to_feed);
      if (to_feed < depth) add_product<AlongKInA, AlongKInB>(stages[filling ^ 1]);
      a.stash(stages[filling].a);
      b.stash(stages[filling].b);
      __syncthreads();
    }
  }

  template <bool AlongKInA, bool AlongKInB, class Stage>
  __device__ void add_product(const Stage& of) {
#pragma unroll unrolled_steps
    for (int step = 0; step < Tile::slice_depth; step += 16) {
      const int k = Tile::own_k() + step;
      fragment<wmma::matrix_a, layout<AlongKInA>> a[down];
      fragment<wmma::matrix_b, layout<!AlongKInB>> b[across];
#pragma unroll
      for (int i = 0; i < down; ++i) load<AlongKInA>(a[i], of.a, Tile::own_row() + 16 * i, k);
#pragma unroll
      for (int j = 0; j < across; ++j) load<AlongKInB>(b[j], of.b, Tile::own_column() + 16 * j, k);
#pragma unroll
      for (int i = 0; i < down * across; ++i)
        wmma::mma_sync(sums_[i], a[i % down], b[i / down], sums_[i]);
    }
  }

  template <bool KContiguous, class Fragment, class Padded>
  __device__ static void load(Fragment& into, const Padded& tile, int along, int k) {
    load_shared(into, tile.template at<KContiguous>(along, k), Padded::pitch(KContiguous));
  }

  __device__ void write() const {
    const tile_of_c<T> c(job_, origin_, Tile::rows, Tile::columns);
    auto& strips = memory().strips;
#pragma unroll
    for (int j = 0; j < across; ++j) {
#pragma unroll
      for (int i = 0; i < down; ++i) {
        wmma::store_matrix_sync(&strips.own()[0][16 * i], sums_[j * down + i],
                                output_strips<T, Tile, 16>::pitch, wmma::mem_col_major);
      }
      strips.flush(c, [j](int i) { return 16 * j + i; });
    }
  }

  const gemm_job<T>& job_;
  tile_origin origin_;
  fragment<wmma::accumulator, void, float> sums_[down * across];
};
#endif

/// Volta's fragments are twice the size, and would spill under the tile's bound.
template <class T, class Tile>
__global__ void __launch_bounds__(Tile::threads, this_sm < 75 ? 1 : Tile::resident)
    gemm_by_shifting(gemm_job<T> job) {
  std::conditional_t<(this_sm >= shifting_sm<T>), shifting_block<T, Tile>, compiled_out_block>(job)
      .run();
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
