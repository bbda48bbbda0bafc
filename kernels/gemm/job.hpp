// A product as the kernels see it. A and B are then alike: each has k on one axis, and its share of
// C's rows or columns on the other.
#pragma once

#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <launchfit/kernels/gemm.hpp>

#if LAUNCHFIT_HAS_BFLOAT16
#include <cuda_bf16.h>
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
struct operand : matrices<const T> {
  std::int64_t extent;  ///< m for A, n for B.
  bool k_contiguous;    ///< Whether a line in memory runs along k, or along the extent.
  bool aligned;         ///< Whether every line starts on 16 bytes.
};

template <class T>
struct gemm_job {
  operand<T> a;
  operand<T> b;
  matrices<T> c;
  bool c_aligned;
  std::int64_t k;
  std::int64_t batch;
  real_of<T> alpha;
  real_of<T> beta;
};

template <class T>
bool has_aligned_lines(const matrices<T>& all) {
  const auto steps = static_cast<std::uintptr_t>(all.ld | all.stride);
  return (reinterpret_cast<std::uintptr_t>(all.data) | steps * sizeof(T)) % 16 == 0;
}

/// For valid arguments. With nothing to multiply, k and alpha both become 0.
template <class T>
gemm_job<T> job_of(gemm_arguments<T> given) {
  const gemm_shape& shape = given.shape;
  if (shape.batch == 1) given.a.stride = given.b.stride = given.c.stride = 0;
  const auto describe = [](const matrices<const T>& all, std::int64_t extent, bool k_contiguous) {
    operand<T> side{};
    static_cast<matrices<const T>&>(side) = all;
    side.extent = extent;
    side.k_contiguous = k_contiguous;
    side.aligned = has_aligned_lines(all);
    return side;
  };
  gemm_job<T> job{};
  job.a = describe(given.a, shape.m, shape.op_a == transpose::yes);
  job.b = describe(given.b, shape.n, shape.op_b == transpose::no);
  job.c = given.c;
  job.c_aligned = has_aligned_lines(given.c);
  job.k = given.alpha == 0 ? 0 : shape.k;
  job.batch = shape.batch;
  job.alpha = job.k == 0 ? 0 : given.alpha;
  job.beta = given.beta;
  return job;
}

/// Where a tile of C starts.
struct tile_origin {
  std::int64_t row;
  std::int64_t column;
  unsigned matrix;
};

/// Numbers the tiles of every C. They go across bands that are 8 tiles tall, so that the tiles in
/// flight form a square, whose rows of A and columns of B stay in the L2 cache.
template <int Rows, int Columns>
class tile_order {
 public:
  template <class T>
  __device__ explicit tile_order(const gemm_job<T>& job)
      : down_(static_cast<unsigned>(static_cast<std::uint64_t>(job.a.extent + Rows - 1) / Rows)),
        across_(static_cast<unsigned>(static_cast<std::uint64_t>(job.b.extent + Columns - 1) /
                                      Columns)),
        count_(down_ * across_ * static_cast<unsigned>(job.batch)) {}

  __device__ unsigned count() const { return count_; }

  __device__ tile_origin operator[](unsigned index) const {
    constexpr unsigned band = 8;
    const unsigned matrix = index / (down_ * across_);
    index -= matrix * down_ * across_;
    const unsigned top = index / across_ / band * band;
    index -= top * across_;
    const unsigned height = down_ - top < band ? down_ - top : band;
    return {std::int64_t{top + index % height} * Rows, std::int64_t{index / height} * Columns,
            matrix};
  }

 private:
  unsigned down_;
  unsigned across_;
  unsigned count_;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
