// The sizes that the kernel of vectors.hpp and the choice of its launch must agree on.
#pragma once

#include <cuda_runtime.h>

#include <launchfit/model/config.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int vector_threads = 256;
constexpr int lines_per_patch = 4;

template <class T>
__host__ __device__ constexpr int rows_per_patch(bool along_k) {
  return along_k ? lines_per_patch : static_cast<int>(16 / sizeof(T));
}

template <class T>
__host__ __device__ constexpr int depth_of_patch(bool along_k) {
  return along_k ? static_cast<int>(16 / sizeof(T)) : lines_per_patch;
}

/// Every warp must hold several lanes of a group, which bounds the sums that meet in shared memory.
__host__ __device__ constexpr int max_row_groups(bool along_k) { return along_k ? 64 : 8; }

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
