// Indexing for kernels, in 64 bits. Work whose kernel indexes only with these is wide_index().
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <launchfit/model/dims.hpp>

LAUNCHFIT_BEGIN_NAMESPACE

namespace detail {

template <class Vector>
__device__ __forceinline__ std::uint64_t component(const Vector& vector, axis along) {
  return along == axis::x ? vector.x : along == axis::y ? vector.y : vector.z;
}

}  // namespace detail

/// What `grid_stride` returns, for a range-based for loop.
class stride_range {
 public:
  // Unsigned, so that the step past the largest int64 count cannot overflow.
  struct iterator {
    std::uint64_t index;
    std::uint64_t step;

    __device__ std::int64_t operator*() const { return static_cast<std::int64_t>(index); }
    __device__ void operator++() { index += step; }
    __device__ bool operator!=(const iterator& end) const { return index < end.index; }
  };

  __device__ stride_range(std::int64_t first, std::int64_t count, std::int64_t step)
      : first_{static_cast<std::uint64_t>(first), static_cast<std::uint64_t>(step)},
        count_(count > 0 ? static_cast<std::uint64_t>(count) : 0) {}

  __device__ iterator begin() const { return first_; }
  __device__ iterator end() const { return {count_, 0}; }

 private:
  iterator first_;
  std::uint64_t count_;
};

/// This thread's place in the grid along one axis.
__device__ __forceinline__ std::int64_t thread_index(axis along = axis::x) {
  using detail::component;
  return static_cast<std::int64_t>(component(blockIdx, along) * component(blockDim, along) +
                                   component(threadIdx, along));
}

/// The threads in the grid along one axis.
__device__ __forceinline__ std::int64_t thread_count(axis along = axis::x) {
  using detail::component;
  return static_cast<std::int64_t>(component(gridDim, along) * component(blockDim, along));
}

/// This thread's share of `count` items, with any grid: `for (auto i : grid_stride(n))`.
__device__ __forceinline__ stride_range grid_stride(std::int64_t count, axis along = axis::x) {
  return {thread_index(along), count, thread_count(along)};
}

LAUNCHFIT_END_NAMESPACE
