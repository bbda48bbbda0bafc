// The product by plain multiply-adds, for any GPU, type and alignment.
//
// A block owns a tile of C and walks along k. Shared memory holds two stages of A and B, both
// stored by k: while one is multiplied, the next arrives through registers. A thread's sums are
// runs of 16 bytes, spaced out so that a warp reads shared memory without conflicts:
//
//        a warp's tile                for each k, a thread with 8 x 8 sums reads
//      +-------+-------+              2 runs of A and 2 of B, for 64 multiply-adds
//      | x . . | x . . |  \  8 lanes
//      | . . . | . . . |  /
//      +-------+-------+
//      | x . . | x . . |
//      | . . . | . . . |
//      +-------+-------+
//       4 lanes
#pragma once

#include "kernels/common/long_sums.hpp"
#include "kernels/gemm/block_tile.hpp"
#include "kernels/gemm/strips.hpp"
#include "kernels/gemm/transposing_feed.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// A thread's share of the tile.
template <class T, class Tile>
class thread_sums {
 public:
  using real = real_of<T>;
  using a_feed = transposing_feed<T, Tile, Tile::rows>;
  using b_feed = transposing_feed<T, Tile, Tile::columns>;

  /// Runs of A and of the sums both lie in aligned registers. With neighbouring rows swapped in the
  /// sums, a multiply-add finds those two operands in different banks. That is worth a tenth.
  static constexpr int row_swap = sizeof(real) == 4 ? 1 : 0;
  using strips = output_strips<T, Tile, 8, row_swap>;
  static constexpr int run = a_feed::run;
  static constexpr int rows = Tile::warp_rows / 8;
  static constexpr int columns = Tile::warp_columns / 4;
  static constexpr int count = rows * columns;
  static_assert(rows % run == 0 && columns % run == 0, "a thread's sums must be whole runs");

  struct alignas(16) stage {
    typename a_feed::stage a;
    typename b_feed::stage b;
  };

  /// This thread's elements of A and B at one k.
  struct factors {
    pack<T, run> a[rows / run];
    pack<T, run> b[columns / run];
  };

  __device__ real& operator[](int i) { return sums_[i / rows][i % rows / run].values[i % run]; }

  /// `k` counts within this warp's slice.
  __device__ factors read(const stage& from, int k) const {
    factors next;
#pragma unroll
    for (int i = 0; i < rows / run; ++i)
      next.a[i] = pack<T, run>::load_wide(&from.a[in_a_ + a_feed::place_of(k) + i * 8 * run]);
#pragma unroll
    for (int j = 0; j < columns / run; ++j)
      next.b[j] = pack<T, run>::load_wide(&from.b[in_b_ + b_feed::place_of(k) + j * 4 * run]);
    return next;
  }

  __device__ void add_product(const factors& of) {
#pragma unroll
    for (int j = 0; j < columns; ++j) {
#pragma unroll
      for (int i = 0; i < rows; ++i) {
        real& sum = sums_[j][i / run].values[i % run ^ row_swap];
        sum = fma(of.a[i / run].values[i % run], of.b[j / run].values[j % run], sum);
      }
    }
  }

  /// A strip holds two columns from each of the four lanes across.
  __device__ void write(const tile_of_c<T>& c, strips& through) const {
#pragma unroll
    for (int j = 0; j < columns; j += 2) {
#pragma unroll
      for (int i = 0; i < 2 * rows / run; ++i) {
        sums_[j + i % 2][i / 2].store_wide(
            &through.own()[2 * lane_across() + i % 2][(i / 2 * 8 + lane_down()) * run]);
      }
      through.flush(c, [j](int i) { return (j / run * 4 + i / 2) * run + j % run + i % 2; });
    }
  }

 private:
  /// Lanes that differ in bit 0 share their A, and in bit 1 their B. Shared memory serves such
  /// neighbours together, which halves the cost of a 16-byte read.
  __device__ static int lane_down() { return lane() / 2 % 8; }
  __device__ static int lane_across() { return lane() / 16 * 2 + lane() % 2; }

  int in_a_ = a_feed::place_of(Tile::own_k()) + Tile::own_row() + lane_down() * run;
  int in_b_ = b_feed::place_of(Tile::own_k()) + Tile::own_column() + lane_across() * run;
  pack<T, run> sums_[columns][rows / run] = {};
};

template <class T, class Tile>
union register_tiled_memory {
  typename thread_sums<T, Tile>::stage stages[2];
  typename thread_sums<T, Tile>::strips strips;
};

/// A block's walk along one stretch of k.
template <class T, class Tile>
class register_tiled_walk {
 public:
  __device__ register_tiled_walk(const gemm_job<T>& job, const tile_origin& origin, std::int64_t k,
                                 thread_sums<T, Tile>& sums)
      : job_(job),
        a_(job.a, start_in_a(job, origin, k)),
        b_(job.b, start_in_b(job, origin, k)),
        sums_(sums) {}

  __device__ void run(int depth) {
    to_feed_ = depth;
#pragma unroll 1
    for (int turn = 0; turn < 2; ++turn) feed(turn > 0);
    __syncthreads();
    factors_ = sums_.read(stage(), 0);

    if (a_.is_inside_extent() && b_.is_inside_extent()) {
      if (job_.a.aligned) {
        with_layouts(
            job_, [&](auto a, auto b) { this->template multiply_whole<true>(a.value, b.value); });
      } else {
        multiply_whole<false>(job_.a.k_contiguous, job_.b.k_contiguous);
      }
    }
#pragma unroll 1
    while (to_feed_ > -2 * Tile::depth) multiply_stage([&] { feed(true); });
    __syncthreads();
  }

 private:
  __device__ auto& stage() const {
    return shared_memory<register_tiled_memory<T, Tile>>().stages[current_];
  }

  /// Stores the tiles that the registers hold, and sends for the next, a whole stage ahead.
  __device__ void feed(bool holds_tiles) {
    if (holds_tiles) {
      a_.stash(stage().a);
      b_.stash(stage().b);
    }
    a_.fetch(to_feed_);
    b_.fetch(to_feed_);
    to_feed_ -= Tile::depth;
  }

  /// Any other instruction takes a multiply-add's turn. So while the next tiles are whole, the loop
  /// is one that has been compiled for their layout, and tests nothing.
  template <bool Aligned>
  __device__ __forceinline__ void multiply_whole(bool along_k_in_a, bool along_k_in_b) {
#pragma unroll 1
    while (to_feed_ >= Tile::depth) {
      multiply_stage([&] {
        a_.stash(stage().a, Aligned, along_k_in_a);
        b_.stash(stage().b, Aligned, along_k_in_b);
        a_.template fetch_whole<Aligned>();
        b_.template fetch_whole<Aligned>();
        to_feed_ -= Tile::depth;
      });
    }
  }

  /// Each k's factors are read one step ahead of their use, even across the change of stage.
  template <class Feed>
  __device__ void multiply_stage(Feed feed_next) {
#pragma unroll
    for (int k = 1; k <= Tile::slice_depth; ++k) {
      if (k == Tile::slice_depth) {
        current_ ^= 1;
        feed_next();
        __syncthreads();
      }
      const auto next = sums_.read(stage(), k % Tile::slice_depth);
      sums_.add_product(factors_);
      factors_ = next;
    }
  }

  const gemm_job<T>& job_;
  typename thread_sums<T, Tile>::a_feed a_;
  typename thread_sums<T, Tile>::b_feed b_;
  thread_sums<T, Tile>& sums_;
  typename thread_sums<T, Tile>::factors factors_;
  int current_ = 0;
  int to_feed_ = 0;
};

/// How far a tile that hangs over the extent can move back to be whole, with its chunks as aligned
/// as they were. It then computes some sums again, which it does not write.
template <class T>
__device__ int overhang(const operand<T>& side, std::int64_t origin, int extent) {
  const int over = extent - at_most(extent, side.extent - origin);
  const bool stays_aligned =
      side.k_contiguous || !side.aligned || over % pack_width<real_of<T>> == 0;
  return over <= origin && stays_aligned ? over : 0;
}

/// A and B must both be aligned, or both count as not, so that one loop serves all the other cases.
template <class T, class Tile>
__global__ void __launch_bounds__(Tile::threads, Tile::resident)
    gemm_in_registers(gemm_job<T> job) {
  const tile_origin origin = tile_order(job, Tile::rows, Tile::columns)[blockIdx.x];
  const int up = overhang(job.a, origin.row, Tile::rows);
  const int left = overhang(job.b, origin.column, Tile::columns);
  const tile_origin moved{origin.row - up, origin.column - left, origin.matrix};
  thread_sums<T, Tile> sums;
  wait_for_kernel_ahead();
  sum_in_stretches<T, thread_sums<T, Tile>::count>(
      sums, own_depth(job), terms_per_stretch<T> * Tile::slices, [&](std::int64_t k, int depth) {
        register_tiled_walk<T, Tile>(job, moved, k, sums).run(depth);
      });
  sums.write(tile_of_c<T>(job, moved, Tile::rows, Tile::columns).without(up, left),
             shared_memory<register_tiled_memory<T, Tile>>().strips);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
