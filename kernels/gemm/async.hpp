// The product by mma.sync, from sm_80 on, for the 16-bit types and double. This is Orin's path.
//
// A block owns a tile of C and walks along k. Two pipelines keep the tensor cores busy: cp.async
// fills a ring of stages all but one ahead, and each step's fragments load during the step before.
//
//     global --cp.async--> [ stage | stage | stage ] --ldmatrix--> [ now | next ] --mma--> sums
//
//     step of a stage    0          1          2          3
//     loads fragments    1          2          3          barrier, then the next stage's 0
//     copies             a third    a third    a third
#pragma once

#include "kernels/common/long_sums.hpp"
#include "kernels/gemm/block_tile.hpp"
#include "kernels/gemm/strips.hpp"
#include "kernels/gemm/swizzled_tile.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <int Stages, bool TakesAnyAlignment, int... Sizes>
struct async_tile : block_tile<Sizes...> {
  static constexpr int stages = Stages;
  static constexpr bool takes_any_alignment = TakesAnyAlignment;
  static_assert(Stages >= 3, "one stage is read, one has arrived and one is on its way");
};

template <class T, class Tile>
union async_memory {
  struct stage {
    unsigned char a[Tile::rows * Tile::depth * sizeof(T)];
    unsigned char b[Tile::columns * Tile::depth * sizeof(T)];
  };

  stage stages[Tile::stages];
  output_strips<T, Tile, 16> strips;
};

template <class T, class Tile>
class async_block {
 public:
  using real = real_of<T>;

  __device__ explicit async_block(const gemm_job<T>& job)
      : job_(job), origin_(tile_order(job, Tile::rows, Tile::columns)[blockIdx.x]) {}

  __device__ void run() { multiply_and_write<8 * down * across, Tile::slices>(*this, job_); }

  __device__ real& operator[](int i) { return sums_[i / 4 / down][i / 4 % down][i % 4]; }

 private:
  template <int, int, class Block, class Element>
  friend __device__ void multiply_and_write(Block&, const gemm_job<Element>&);

  static constexpr int down = Tile::warp_rows / 16;
  static constexpr int across = Tile::warp_columns / 16;
  static constexpr int steps = Tile::slice_depth / mma_depth<T>;
  static_assert(down > 0 && across > 0, "a warp's share is made of 16 x 16 pieces");
  static_assert(steps >= 2 && steps % 2 == 0, "the two sets of fragments take turns in a stage");

  using memory = async_memory<T, Tile>;

  template <int Extent, bool KContiguous>
  using feed =
      async_feed<T, Extent, Tile::depth, KContiguous, Tile::threads, Tile::takes_any_alignment>;

  struct fragments {
    mma_fragment<T> a[down];
    mma_fragment<T> b[across];
  };

  __device__ static int after(int stage) { return stage + 1 == Tile::stages ? 0 : stage + 1; }

  template <bool AlongKInA, bool AlongKInB>
  __device__ void multiply(lines_along_k<AlongKInA> in_a, lines_along_k<AlongKInB> in_b,
                           std::int64_t first, int depth) {
    auto& stages = shared_memory<memory>().stages;
    const operand<T> from_a = in_a.known(job_.a);
    const operand<T> from_b = in_b.known(job_.b);
    feed<Tile::rows, AlongKInA> a(from_a, start_in_a(job_, origin_, first));
    feed<Tile::columns, AlongKInB> b(from_b, start_in_b(job_, origin_, first));
    int to_feed = depth;
    const auto begin_filling = [&](int stage) {
      a.begin(stages[stage].a, to_feed);
      b.begin(stages[stage].b, to_feed);
      to_feed -= Tile::depth;
    };
    const auto copy_part = [&](int part, int parts) {
      a.copy_part(part, parts);
      b.copy_part(part, parts);
      if (part == parts - 1) commit_copies();
    };

    const fragment_reader<T, Tile::rows, Tile::depth, AlongKInA, true> of_a(Tile::own_row(),
                                                                            Tile::own_k());
    const fragment_reader<T, Tile::columns, Tile::depth, AlongKInB, false> of_b(Tile::own_column(),
                                                                                Tile::own_k());
    const auto load = [&](fragments& into, int stage, int step) {
#pragma unroll
      for (int i = 0; i < down; ++i)
        of_a.read(into.a[i], stages[stage].a, 16 * i, step * mma_depth<T>);
#pragma unroll
      for (int j = 0; j < across; ++j)
        of_b.read(into.b[j], stages[stage].b, 16 * j, step * mma_depth<T>);
    };

    int filling = 0;
#pragma unroll 1
    for (; filling < Tile::stages - 1; ++filling) {
      begin_filling(filling);
      copy_part(0, 1);
    }
    fragments loaded[2];
    int reading = 0;
    wait_for_copies<Tile::stages - 2>();
    __syncthreads();
    load(loaded[0], reading, 0);

#pragma unroll 1
    while (to_feed > (1 - Tile::stages) * Tile::depth) {
      begin_filling(filling);
#pragma unroll
      for (int step = 0; step < steps - 1; ++step) {
        load(loaded[(step + 1) % 2], reading, step + 1);
        copy_part(step, steps - 1);
        add_product(loaded[step % 2]);
      }
      wait_for_copies<Tile::stages - 2>();
      __syncthreads();
      filling = reading;
      reading = after(reading);
      load(loaded[0], reading, 0);
      add_product(loaded[1]);
    }
    wait_for_copies<0>();
    __syncthreads();
  }

  /// It snakes up and down, so that each instruction shares an operand with the one before.
  __device__ void add_product(const fragments& of) {
    constexpr int words = std::extent<mma_fragment<T>>::value;
#pragma unroll
    for (int j = 0; j < 2 * across; ++j) {
#pragma unroll
      for (int turn = 0; turn < down; ++turn) {
        const int i = j % 2 == 0 ? turn : down - 1 - turn;
        multiply_squares(job_.a.data, sums_[j][i], of.a[i], &of.b[j / 2][j % 2 * words / 2]);
      }
    }
  }

  __device__ void write() const {
    const tile_of_c<T> c(job_, origin_, Tile::rows, Tile::columns);
    auto& strips = shared_memory<memory>().strips;
#pragma unroll
    for (int j = 0; j < across; ++j) {
#pragma unroll
      for (int piece = 0; piece < 2 * down; ++piece) {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          const int row = piece % down * 16 + i / 2 * 8 + lane() / 4;
          const int column = piece / down * 8 + lane() % 4 * 2 + i % 2;
          strips.own()[column][row] = sums_[2 * j + piece / down][piece % down][i];
        }
      }
      strips.flush(c, [j](int i) { return 16 * j + i; });
    }
  }

  const gemm_job<T>& job_;
  tile_origin origin_;
  real sums_[2 * across][down][4] = {};
};

template <class T, class Tile>
__global__ void __launch_bounds__(Tile::threads, Tile::resident) gemm_async(gemm_job<T> job) {
  std::conditional_t<(this_sm >= 80), async_block<T, Tile>, compiled_out_block>(job).run();
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
