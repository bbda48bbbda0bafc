// A product as the kernels see it. A and B are then alike: each has k on one axis, and its share of
// C's rows or columns on the other.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <launchfit/kernels/gemm.hpp>
#include <launchfit/model/arithmetic.hpp>
#include <utility>

#include "kernels/common/element_types.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
struct operand : matrices<const T> {
  std::int64_t extent;  ///< m for A, n for B.
  bool k_contiguous;    ///< Whether a line in memory runs along k, or along the extent.
  bool aligned;         ///< Whether every line starts on 16 bytes.

  __device__ std::int64_t k_step() const { return k_contiguous ? 1 : this->ld; }
  __device__ std::int64_t extent_step() const { return k_contiguous ? this->ld : 1; }

  __device__ const T* at(unsigned matrix, std::int64_t along, std::int64_t k) const {
    return this->data + matrix * this->stride + along * extent_step() + k * k_step();
  }
};

constexpr int min_split_depth = 64;
constexpr int max_splits_in_cluster = 8;  ///< The largest cluster that every sm_90 can hold.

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
  std::int64_t c_row_step;  ///< 1, unless the job is `turned`.

  // The blocks with one blockIdx.y share a split of k. Unless they are a cluster, several
  // splits leave their sums in `partials`, each as a dense batch with columns `partial_ld` apart.
  int splits;
  std::int64_t split_depth;
  real_of<T>* partials;
  std::int64_t room_for_partials;  ///< In elements.

  int room_in_cluster;  ///< The splits that one may have.

  int row_groups_log2;  ///< For vectors.hpp.

  __host__ __device__ bool is_split() const { return splits > 1; }
  __host__ __device__ std::int64_t partial_ld() const { return (a.extent + 7) & ~std::int64_t{7}; }
  __host__ __device__ std::int64_t partials_per_split() const {
    return partial_ld() * b.extent * batch;
  }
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
  job.c_row_step = 1;
  job.splits = 1;
  job.split_depth = job.k;
  job.room_in_cluster = max_splits_in_cluster;
  return job;
}

/// The most workspace that a product can use, in sums. Splitting pays only while C has too few
/// tiles for the SMs, so that is at most one of the largest tiles for each SM.
template <class T>
std::int64_t useful_workspace(const gemm_shape& shape, int sm_count) {
  const std::int64_t most = sm_count * std::int64_t{256 * 128 * sizeof(float) / sizeof(real_of<T>)};
  const auto padded = [](std::int64_t rows, std::int64_t columns) {
    return saturating_multiply(round_up<std::int64_t>(rows, 8), columns);
  };
  const std::int64_t per_split = saturating_multiply(
      larger(padded(shape.m, shape.n), shape.m < shape.n ? padded(shape.n, shape.m) : 0),
      shape.batch);
  const auto splits = smaller<std::int64_t>(shape.k / min_split_depth, 6 * sm_count);
  return splits < 2 || per_split > most / 4 ? 0 : smaller(most, per_split * splits);
}

/// A single vector whose elements are neighbours is one line along k, whatever it was given as.
template <class T>
operand<T> with_vector_as_line(operand<T> side) {
  if (side.extent != 1 || (!side.k_contiguous && side.ld != 1)) return side;
  side.k_contiguous = true;
  side.ld = 0;
  side.aligned = has_aligned_lines(side);
  return side;
}

/// The same product, as its transpose. Kernels for few columns then serve few rows too.
template <class T>
gemm_job<T> turned(gemm_job<T> job) {
  std::swap(job.a, job.b);
  std::swap(job.c.ld, job.c_row_step);
  job.c_aligned = false;
  return job;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
