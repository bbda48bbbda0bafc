// The 16-bit product on the tensor cores that every warp has from sm_70 on.
//
// A block owns a tile of C and walks along k, through a ring of stages in shared memory:
//
//     global --feed--> [ stage | stage | stage ] --fragments--> 16 x 16 sums in each warp
//                                                                       |
//     C <--16-byte runs-- the ring, reused: a strip of 16 columns <-----+
#pragma once

#include "kernels/gemm/output.hpp"
#include "kernels/gemm/tensor_core_feeds.hpp"

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
#include "kernels/gemm/wmma.hpp"
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class Feed, int Rows, int Columns, int Depth, int WarpRows, int WarpColumns, int Stages>
struct tensor_core_tile {
  using feed = Feed;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int depth = Depth;
  static constexpr int warp_rows = WarpRows;
  static constexpr int warp_columns = WarpColumns;
  static constexpr int stages = Stages;
  static constexpr int threads = 32 * (Rows / WarpRows) * (Columns / WarpColumns);
};

/// Tensor cores take bfloat16 from sm_80 on.
template <class T, class Tile>
constexpr int tensor_core_sm = std::is_same<T, __half>::value ? Tile::feed::sm : 80;

template <class T, class Tile>
union tensor_core_memory {
  struct stage {
    padded_tile<T, Tile::rows, Tile::depth> a;
    padded_tile<T, Tile::columns, Tile::depth> b;
  };
  using strip = float[16][Tile::warp_rows + 4];

  stage stages[Tile::stages];
  strip strips[Tile::threads / 32];
};

template <class T, class Tile>
struct tensor_core_block;

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
/// A warp's share of the tile.
template <class T, class Tile>
class warp_sums {
 public:
  using memory = tensor_core_memory<T, Tile>;

  __device__ warp_sums() {
    constexpr int warps_down = Tile::rows / Tile::warp_rows;
    row_ = warp() % warps_down * Tile::warp_rows;
    column_ = warp() / warps_down * Tile::warp_columns;
#pragma unroll
    for (auto& strip : sums_) {
#pragma unroll
      for (auto& square : strip) wmma::fill_fragment(square, 0.0F);
    }
  }

  /// A fragment's layout is part of its type, so each pair of transposes has its own copy.
  __device__ void add_product(const typename memory::stage& of, const gemm_job<T>& job) {
    if (job.a.k_contiguous) {
      job.b.k_contiguous ? add_product<true, true>(of) : add_product<true, false>(of);
    } else {
      job.b.k_contiguous ? add_product<false, true>(of) : add_product<false, false>(of);
    }
  }

  __device__ void write(memory& shared, const tile_of_c<T, Tile::rows, Tile::columns>& c) const {
    typename memory::strip& strip = shared.strips[warp()];
#pragma unroll
    for (int j = 0; j < across; ++j) {
#pragma unroll
      for (int i = 0; i < down; ++i) {
        wmma::store_matrix_sync(&strip[0][16 * i], sums_[j][i], Tile::warp_rows + 4,
                                wmma::mem_col_major);
      }
      __syncwarp();
      write_strip(strip, column_ + 16 * j, c);
      __syncwarp();
    }
  }

 private:
  static constexpr int down = Tile::warp_rows / 16;
  static constexpr int across = Tile::warp_columns / 16;

  template <class Use, class Layout = void, class Element = T>
  using fragment = wmma::fragment<Use, 16, 16, 16, Element, Layout>;

  template <bool RowMajor>
  using layout = std::conditional_t<RowMajor, wmma::row_major, wmma::col_major>;

  __device__ static int warp() { return static_cast<int>(threadIdx.x / 32); }

  template <bool KContiguous, class Fragment, class Padded>
  __device__ static void load(Fragment& into, const Padded& tile, int along, int k) {
    constexpr int pitch = KContiguous ? Padded::k_pitch : Padded::extent_pitch;
    const T* const corner = tile.elements + (KContiguous ? along * pitch + k : k * pitch + along);
    load_shared(into, corner, pitch);
  }

  template <bool AlongKInA, bool AlongKInB>
  __device__ void add_product(const typename memory::stage& of) {
#pragma unroll
    for (int k = 0; k < Tile::depth; k += 16) {
      fragment<wmma::matrix_a, layout<AlongKInA>> a[down];
      fragment<wmma::matrix_b, layout<!AlongKInB>> b;
#pragma unroll
      for (int i = 0; i < down; ++i) load<AlongKInA>(a[i], of.a, row_ + 16 * i, k);
#pragma unroll
      for (int j = 0; j < across; ++j) {
        load<AlongKInB>(b, of.b, column_ + 16 * j, k);
#pragma unroll
        for (int i = 0; i < down; ++i) wmma::mma_sync(sums_[j][i], a[i], b, sums_[j][i]);
      }
    }
  }

  __device__ void write_strip(const typename memory::strip& strip, int column,
                              const tile_of_c<T, Tile::rows, Tile::columns>& c) const {
    constexpr int rows = Tile::warp_rows;
    if (!c.is_whole()) {
#pragma unroll 4
      for (int at = lane(); at < 16 * rows; at += 32)
        c.write_one(row_ + at % rows, column + at / rows, strip[at / rows][at % rows]);
      return;
    }
#pragma unroll
    for (int first = 0; first < 16 * rows; first += 32 * chunk_width) {
      const int at = first + lane() * chunk_width;
      const auto* const from = reinterpret_cast<const float4*>(&strip[at / rows][at % rows]);
      const float4 upper = from[0];
      const float4 lower = from[1];
      const pack<T, chunk_width> run{
          {upper.x, upper.y, upper.z, upper.w, lower.x, lower.y, lower.z, lower.w}};
      c.write_whole(row_ + at % rows, column + at / rows, run);
    }
  }

  int row_;
  int column_;
  fragment<wmma::accumulator, void, float> sums_[across][down];
};

template <class T, class Tile>
struct tensor_core_block {
  using feed = typename Tile::feed;
  template <int Extent>
  using feed_of = typename feed::template of<T, Extent, Tile::depth, Tile::threads>;

  __device__ static void run(const gemm_job<T>& job) {
    auto& shared = shared_memory<tensor_core_memory<T, Tile>>();
    const tile_origin origin = tile_order<Tile::rows, Tile::columns>(job)[blockIdx.x];
    feed_of<Tile::rows> a(job.a, job.k, origin.row, origin.matrix);
    feed_of<Tile::columns> b(job.b, job.k, origin.column, origin.matrix);
    warp_sums<T, Tile> sums;

    // The feeds run ahead by all the stages but one, so the first turns only fill the ring.
    constexpr int lead = (Tile::stages - 1) * Tile::depth;
    int filling = 0;
#pragma unroll 1
    for (std::int64_t to_feed = job.k; to_feed > -lead; to_feed -= Tile::depth) {
      feed::template wait<Tile::stages - 2>();
      __syncthreads();
      auto& next = shared.stages[filling];
      filling = filling + 1 == Tile::stages ? 0 : filling + 1;
      if (to_feed > 0) {
        a.start(next.a, to_feed);
        b.start(next.b, to_feed);
      }
      feed::commit();
      if (to_feed + lead <= job.k) sums.add_product(shared.stages[filling], job);
      if (to_feed > 0) {
        a.finish(next.a, to_feed);
        b.finish(next.b, to_feed);
      }
    }
    __syncthreads();
    sums.write(shared, {job, origin});
  }
};
#endif

struct compiled_out_block {
  template <class Job>
  __device__ static void run(const Job& /*job*/) {
    trap();
  }
};

template <class T, class Tile>
__global__ void __launch_bounds__(Tile::threads) gemm_on_tensor_cores(gemm_job<T> job) {
  std::conditional_t<(this_sm >= tensor_core_sm<T, Tile>), tensor_core_block<T, Tile>,
                     compiled_out_block>::run(job);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
