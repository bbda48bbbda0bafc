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

#include "kernels/gemm/output.hpp"
#include "kernels/gemm/ptx.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// `Resident` blocks fit the 64K registers of an SM, which bounds the registers of a thread.
template <int Rows, int Columns, int Depth, int ThreadRows, int ThreadColumns, int Resident>
struct register_tile {
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int depth = Depth;
  static constexpr int thread_rows = ThreadRows;
  static constexpr int thread_columns = ThreadColumns;
  static constexpr int threads = Rows * Columns / (ThreadRows * ThreadColumns);
  static constexpr int resident = Resident;
};

/// One operand's way from memory to its stage.
template <class T, class Tile, int Extent>
class transposing_feed {
 public:
  static constexpr int run = pack_width<real_of<T>>;
  static constexpr int pitch = Extent + run;  ///< Spreads a transposing store over the banks.
  using stage = real_of<T>[Tile::depth * pitch];

  __device__ transposing_feed(const operand<T>& from, std::int64_t origin, unsigned matrix)
      : walk_(from, origin, matrix),
        place_(from.k_contiguous ? walk_.column() * pitch + walk_.line()
                                 : walk_.line() * pitch + walk_.column()) {}

  /// Past the end of k it reads nothing, and holds zeros.
  __device__ void fetch(std::int64_t depth_left) {
    if (walk_.is_whole(depth_left)) {
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass)
        chunks_[pass] = __ldg(reinterpret_cast<const chunk*>(walk_.chunk(pass)));
    } else {
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass)
        chunks_[pass] = load_elements<run>(walk_.chunk(pass), walk_.inside(pass, depth_left));
    }
    walk_.advance();
  }

  __device__ void stash(stage& to) const {
    real_of<T>* const first = to + place_;
    if (walk_.k_contiguous()) {
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass) {
        const pack<T, run> loaded = pack<T, run>::widened(chunks_[pass]);
#pragma unroll
        for (int i = 0; i < run; ++i)
          first[i * pitch + pass * walk::lines_per_pass(true)] = loaded.values[i];
      }
    } else {
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass) {
        const pack<T, run> loaded = pack<T, run>::widened(chunks_[pass]);
        uint4 bits;
        memcpy(&bits, loaded.values, sizeof bits);
        *reinterpret_cast<uint4*>(first + pass * walk::lines_per_pass(false) * pitch) = bits;
      }
    }
  }

 private:
  using walk = tile_walk<T, Extent, Tile::depth, run, Tile::threads>;
  using chunk = bits_of<sizeof(T) * run>;

  walk walk_;
  int place_;
  chunk chunks_[walk::passes];
};

/// A thread's share of the tile.
template <class T, class Tile>
class thread_sums {
 public:
  using real = real_of<T>;
  using a_feed = transposing_feed<T, Tile, Tile::rows>;
  using b_feed = transposing_feed<T, Tile, Tile::columns>;
  static constexpr int run = a_feed::run;

  struct alignas(16) stage {
    typename a_feed::stage a;
    typename b_feed::stage b;
  };

  /// This thread's elements of A and B at one k.
  struct factors {
    pack<real, run> a[Tile::thread_rows / run];
    pack<real, run> b[Tile::thread_columns / run];
  };

  /// Lanes that differ in bit 0 share their A, and in bit 1 their B. Shared memory serves such
  /// neighbours together, which halves the cost of a 16-byte read.
  __device__ thread_sums() {
    constexpr int warps_down = Tile::rows / (8 * Tile::thread_rows);
    const auto warp = static_cast<int>(threadIdx.x / 32);
    row_ = warp % warps_down * 8 * Tile::thread_rows + lane() / 2 % 8 * run;
    column_ = warp / warps_down * 4 * Tile::thread_columns + (lane() / 16 * 2 + lane() % 2) * run;
  }

  __device__ factors read(const stage& from, int k) const {
    const auto run_at = [](const real& first) {
      return pack<real, run>::widened(reinterpret_cast<const uint4&>(first));
    };
    factors next;
#pragma unroll
    for (int i = 0; i < Tile::thread_rows / run; ++i)
      next.a[i] = run_at(from.a[k * a_feed::pitch + row(i)]);
#pragma unroll
    for (int j = 0; j < Tile::thread_columns / run; ++j)
      next.b[j] = run_at(from.b[k * b_feed::pitch + column(j * run)]);
    return next;
  }

  __device__ void add_product(const factors& of) {
#pragma unroll
    for (int j = 0; j < Tile::thread_columns; ++j) {
#pragma unroll
      for (int i = 0; i < Tile::thread_rows; ++i) {
        real& sum = sums_[j][i / run].values[i % run];
        sum = fma(of.a[i / run].values[i % run], of.b[j / run].values[j % run], sum);
      }
    }
  }

  __device__ void write(const tile_of_c<T, Tile::rows, Tile::columns>& c) const {
    if (c.is_whole()) {
#pragma unroll
      for (int j = 0; j < Tile::thread_columns; ++j) {
#pragma unroll
        for (int i = 0; i < Tile::thread_rows / run; ++i)
          c.write_whole(row(i), column(j), sums_[j][i]);
      }
      return;
    }
#pragma unroll
    for (int j = 0; j < Tile::thread_columns; ++j) {
#pragma unroll
      for (int i = 0; i < Tile::thread_rows; ++i)
        c.write_one(row(i / run) + i % run, column(j), sums_[j][i / run].values[i % run]);
    }
  }

 private:
  __device__ int row(int of_run) const { return row_ + of_run * 8 * run; }
  __device__ int column(int j) const { return column_ + j / run * 4 * run + j % run; }

  int row_;
  int column_;
  pack<T, run> sums_[Tile::thread_columns][Tile::thread_rows / run] = {};
};

template <class T, class Tile>
using register_stages = typename thread_sums<T, Tile>::stage[2];

template <class T, class Tile>
__global__ void __launch_bounds__(Tile::threads, Tile::resident)
    gemm_in_registers(gemm_job<T> job) {
  using sums_type = thread_sums<T, Tile>;
  auto& stages = shared_memory<register_stages<T, Tile>>();
  const tile_origin origin = tile_order<Tile::rows, Tile::columns>(job)[blockIdx.x];
  typename sums_type::a_feed a(job.a, origin.row, origin.matrix);
  typename sums_type::b_feed b(job.b, origin.column, origin.matrix);
  sums_type sums;

  a.fetch(job.k);
  b.fetch(job.k);
  a.stash(stages[0].a);
  b.stash(stages[0].b);
  __syncthreads();

  // Each k's factors are read one step ahead of their use, even across the change of stage.
  int current = 0;
  typename sums_type::factors factors = sums.read(stages[0], 0);
  for (std::int64_t depth_left = job.k; depth_left > 0; depth_left -= Tile::depth) {
    a.fetch(depth_left - Tile::depth);
    b.fetch(depth_left - Tile::depth);
#pragma unroll
    for (int k = 1; k <= Tile::depth; ++k) {
      if (k == Tile::depth) {
        current ^= 1;
        a.stash(stages[current].a);
        b.stash(stages[current].b);
        __syncthreads();
      }
      const typename sums_type::factors next = sums.read(stages[current], k % Tile::depth);
      sums.add_product(factors);
      factors = next;
    }
  }
  sums.write({job, origin});
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
