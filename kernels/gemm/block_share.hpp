// Which part of a product a block takes: a tile of C, and a split of k.
#pragma once

#include <type_traits>

#include "kernels/common/long_sums.hpp"
#include "kernels/common/ptx.hpp"
#include "kernels/gemm/job.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Where a tile of C starts.
struct tile_origin {
  std::int64_t row;
  std::int64_t column;
  unsigned matrix;
};

/// Numbers the tiles of every C. They go across bands that are 8 tiles tall, so that the tiles in
/// flight form a square, whose rows of A and columns of B stay in the L2 cache.
class tile_order {
 public:
  template <class T>
  __device__ tile_order(const gemm_job<T>& job, int rows, int columns)
      : rows_(rows),
        columns_(columns),
        down_(tiles_along(job.a.extent, rows)),
        across_(tiles_along(job.b.extent, columns)),
        count_(down_ * across_ * static_cast<unsigned>(job.batch)) {}

  __device__ unsigned count() const { return count_; }

  __device__ tile_origin operator[](unsigned index) const {
    constexpr unsigned band = 8;
    const unsigned matrix = index / (down_ * across_);
    index -= matrix * down_ * across_;
    const unsigned top = index / across_ / band * band;
    index -= top * across_;
    const unsigned height = down_ - top < band ? down_ - top : band;
    return {std::int64_t{top + index % height} * rows_, std::int64_t{index / height} * columns_,
            matrix};
  }

 private:
  __device__ static unsigned tiles_along(std::int64_t extent, int side) {
    return static_cast<unsigned>(static_cast<std::uint64_t>(extent + side - 1) /
                                 static_cast<unsigned>(side));
  }

  int rows_;
  int columns_;
  unsigned down_;
  unsigned across_;
  unsigned count_;
};

__device__ inline std::int64_t own_split() { return blockIdx.y; }

template <class T>
__device__ std::int64_t own_first_k(const gemm_job<T>& job) {
  return own_split() * job.split_depth;
}

template <class T>
__device__ std::int64_t own_depth(const gemm_job<T>& job) {
  const std::int64_t left = job.k - own_first_k(job);
  return left < job.split_depth ? left : job.split_depth;
}

/// Where a block starts reading one operand.
struct walk_start {
  std::int64_t along;
  std::int64_t k;
  unsigned matrix;
};

/// `k` counts within the block's split.
template <class T>
__device__ walk_start start_in_a(const gemm_job<T>& job, const tile_origin& tile, std::int64_t k) {
  return {tile.row, own_first_k(job) + k, tile.matrix};
}

template <class T>
__device__ walk_start start_in_b(const gemm_job<T>& job, const tile_origin& tile, std::int64_t k) {
  return {tile.column, own_first_k(job) + k, tile.matrix};
}

/// Which way an operand's lines run, as a type.
template <bool KContiguous>
struct lines_along_k : std::integral_constant<bool, KContiguous> {
  /// The same operand, in which the compiler sees that.
  template <class T>
  __device__ static operand<T> known(operand<T> side) {
    side.k_contiguous = KContiguous;
    return side;
  }
};

/// Calls `run` with A's and B's `lines_along_k`. The transposes are part of the matrix
/// instructions, so each pair has its own copy of the loop.
template <class T, class Run>
__device__ void with_layouts(const gemm_job<T>& job, Run run) {
  const lines_along_k<true> yes{};
  const lines_along_k<false> no{};
  if (job.a.k_contiguous) {
    job.b.k_contiguous ? run(yes, yes) : run(yes, no);
  } else {
    job.b.k_contiguous ? run(no, yes) : run(no, no);
  }
}

/// A block's whole life, for one that holds `Sums` sums in each thread. It has `multiply(a, b, k,
/// depth)`, which takes the operands' `lines_along_k`, and `write()`.
template <int Sums, int Slices, class Block, class T>
__device__ void multiply_and_write(Block& block, const gemm_job<T>& job) {
  wait_for_kernel_ahead();
  sum_in_stretches<T, Sums>(
      block, own_depth(job), terms_per_stretch<T> * Slices, [&](std::int64_t k, int depth) {
        with_layouts(job, [&](auto a, auto b) { block.multiply(a, b, k, depth); });
      });
  block.write();
}

/// What a kernel runs on a GPU that lacks its instructions.
struct compiled_out_block {
  template <class Job>
  __device__ explicit compiled_out_block(const Job& /*job*/) {}

  __device__ static void run() { trap(); }
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
