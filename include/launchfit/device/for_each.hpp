// Calls a device functor once for every index of a 1-D to 3-D space of any size.
#pragma once

#include <cstdint>
#include <launchfit/device/index.hpp>
#include <launchfit/runtime/launch.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

template <class Function>
__global__ void for_each_1d(std::int64_t size_x, Function function) {
  for (const std::int64_t x : grid_stride(size_x)) function(x);
}

template <class Function>
__global__ void for_each_2d(std::int64_t size_x, std::int64_t size_y, Function function) {
  for (const std::int64_t y : grid_stride(size_y, axis::y)) {
    for (const std::int64_t x : grid_stride(size_x)) function(x, y);
  }
}

template <class Function>
__global__ void for_each_3d(std::int64_t size_x, std::int64_t size_y, std::int64_t size_z,
                            Function function) {
  for (const std::int64_t z : grid_stride(size_z, axis::z)) {
    for (const std::int64_t y : grid_stride(size_y, axis::y)) {
      for (const std::int64_t x : grid_stride(size_x)) function(x, y, z);
    }
  }
}

/// Each call stands alone, so every freedom can be given to the planner.
inline work independent(const work& items) { return items.wide_index().any_warp_multiple(); }

LAUNCHFIT_END_MODE
}  // namespace detail

LAUNCHFIT_BEGIN_MODE

/// Calls `function(x)` on the GPU for each x in [0, size_x), in no set order. Indices are
/// `std::int64_t`. Neighbouring threads take neighbouring x, so make x the contiguous axis.
template <class Function>
LAUNCHFIT_NODISCARD status try_for_each(std::int64_t size_x, cudaStream_t stream,
                                        Function function) {
  return try_launch(detail::for_each_1d<Function>, detail::independent(strided(size_x)), stream,
                    size_x, function);
}

/// Calls `function(x, y)`.
template <class Function>
LAUNCHFIT_NODISCARD status try_for_each(std::int64_t size_x, std::int64_t size_y,
                                        cudaStream_t stream, Function function) {
  return try_launch(detail::for_each_2d<Function>, detail::independent(strided(size_x, size_y)),
                    stream, size_x, size_y, function);
}

/// Calls `function(x, y, z)`.
template <class Function>
LAUNCHFIT_NODISCARD status try_for_each(std::int64_t size_x, std::int64_t size_y,
                                        std::int64_t size_z, cudaStream_t stream,
                                        Function function) {
  return try_launch(detail::for_each_3d<Function>,
                    detail::independent(strided(size_x, size_y, size_z)), stream, size_x, size_y,
                    size_z, function);
}

#if LAUNCHFIT_HAS_EXCEPTIONS
/// As try_for_each(), but it throws an `error`.
template <class Function>
void for_each(std::int64_t size_x, cudaStream_t stream, Function function) {
  throw_if_failed(try_for_each(size_x, stream, function));
}

/// The same in 2-D.
template <class Function>
void for_each(std::int64_t size_x, std::int64_t size_y, cudaStream_t stream, Function function) {
  throw_if_failed(try_for_each(size_x, size_y, stream, function));
}

/// The same in 3-D.
template <class Function>
void for_each(std::int64_t size_x, std::int64_t size_y, std::int64_t size_z, cudaStream_t stream,
              Function function) {
  throw_if_failed(try_for_each(size_x, size_y, size_z, stream, function));
}
#endif

LAUNCHFIT_END_MODE
LAUNCHFIT_END_NAMESPACE
