// The product on the tensor cores that every warp has: from sm_70 on, or for double from sm_80.
//
// A block owns a tile of C and walks along k, through a ring of stages in shared memory:
//
//     global --feed--> [ stage | stage | stage ] --fragments--> each warp's sums --> C
#pragma once

#include "kernels/gemm/double_sums.hpp"
#include "kernels/gemm/half_sums.hpp"
#include "kernels/gemm/tensor_core_feeds.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// `Resident` blocks fit the 64K registers of an SM, which bounds the registers of a thread.
template <class Feed, int Rows, int Columns, int Depth, int WarpRows, int WarpColumns, int Stages,
          int Resident>
struct tensor_core_tile {
  using feed = Feed;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int depth = Depth;
  static constexpr int warp_rows = WarpRows;
  static constexpr int warp_columns = WarpColumns;
  static constexpr int stages = Stages;
  static constexpr int resident = Resident;
  static constexpr int threads = 32 * (Rows / WarpRows) * (Columns / WarpColumns);

  /// Where this warp's share starts.
  __device__ static int own_row() {
    return static_cast<int>(threadIdx.x / 32 % (Rows / WarpRows)) * WarpRows;
  }
  __device__ static int own_column() {
    return static_cast<int>(threadIdx.x / 32 / (Rows / WarpRows)) * WarpColumns;
  }
};

/// Tensor cores take the other types from sm_80 on.
template <class T, class Tile>
constexpr int tensor_core_sm = std::is_same<T, __half>::value ? Tile::feed::sm : 80;

template <class T, class Tile>
struct tensor_core_ring {
  struct stage {
    padded_tile<T, Tile::rows, Tile::depth> a;
    padded_tile<T, Tile::columns, Tile::depth> b;
  };

  stage stages[Tile::stages];
};

template <class T, class Tile>
class tensor_core_block {
 public:
  __device__ explicit tensor_core_block(const gemm_job<T>& job)
      : job_(job), origin_(tile_order<Tile::rows, Tile::columns>(job)[blockIdx.x]) {}

  /// A fragment's layout is part of its type, so each pair of transposes has its own loop.
  __device__ void run() {
    if (job_.a.k_contiguous) {
      job_.b.k_contiguous ? multiply<true, true>() : multiply<true, false>();
    } else {
      job_.b.k_contiguous ? multiply<false, true>() : multiply<false, false>();
    }
    sums_.write({job_, origin_}, ring());
  }

 private:
  using sums = std::conditional_t<sizeof(T) == 2, half_sums<T, Tile>, double_sums<Tile>>;
  using feed = typename Tile::feed;
  template <int Extent>
  using feed_of = typename feed::template of<T, Extent, Tile::depth, Tile::threads>;

  /// Unrolled, the parts do their loads early. Large sums leave no registers for that.
  static constexpr int parts = Tile::depth / sums::depth;
  static constexpr int unrolled_parts = Tile::warp_rows > 32 ? 1 : parts;

  __device__ static auto& ring() { return shared_memory<tensor_core_ring<T, Tile>>(); }

  /// The same operand, in which the compiler sees how the lines run.
  template <bool KContiguous>
  __device__ static operand<T> known(operand<T> side) {
    side.k_contiguous = KContiguous;
    return side;
  }

  template <bool AlongKInA, bool AlongKInB>
  __device__ void multiply() {
    auto& stages = ring().stages;
    const operand<T> from_a = known<AlongKInA>(job_.a);
    const operand<T> from_b = known<AlongKInB>(job_.b);
    feed_of<Tile::rows> a(from_a, origin_.row, origin_.matrix);
    feed_of<Tile::columns> b(from_b, origin_.column, origin_.matrix);

    // The feeds run ahead by all the stages but one.
    std::int64_t to_feed = job_.k;
    int filling = 0;
    const auto start = [&] {
      a.start(stages[filling].a, to_feed);
      b.start(stages[filling].b, to_feed);
    };
    const auto finish = [&] {
      feed::commit();
      a.finish(stages[filling].a);
      b.finish(stages[filling].b);
      to_feed -= Tile::depth;
    };
#pragma unroll 1
    for (; filling < Tile::stages - 1; ++filling) {
      start();
      a.template carry_on<1>();
      b.template carry_on<1>();
      finish();
    }

#pragma unroll 1
    while (to_feed > (1 - Tile::stages) * Tile::depth) {
      const int oldest = filling + 1 == Tile::stages ? 0 : filling + 1;
      feed::template wait<Tile::stages - 2>();
      __syncthreads();
      start();
#pragma unroll unrolled_parts
      for (int k = 0; k < Tile::depth; k += sums::depth) {
        sums_.template add_product<AlongKInA, AlongKInB>(stages[oldest].a, stages[oldest].b, k,
                                                         [&] {
                                                           a.template carry_on<parts>();
                                                           b.template carry_on<parts>();
                                                         });
      }
      finish();
      filling = oldest;
    }
    feed::template wait<0>();
  }

  const gemm_job<T>& job_;
  tile_origin origin_;
  sums sums_;
};

struct compiled_out_block {
  template <class Job>
  __device__ explicit compiled_out_block(const Job& /*job*/) {}

  __device__ static void run() { trap(); }
};

/// Volta's fragments are twice the size, and would spill under the tile's bound.
template <class T, class Tile>
__global__ void __launch_bounds__(Tile::threads, this_sm < 75 ? 1 : Tile::resident)
    gemm_on_tensor_cores(gemm_job<T> job) {
  using block = std::conditional_t<(this_sm >= tensor_core_sm<T, Tile>), tensor_core_block<T, Tile>,
                                   compiled_out_block>;
  block(job).run();
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
