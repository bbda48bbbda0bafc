// A thread's place among the warps of a 1-D block.
#pragma once

#include <cuda_runtime.h>

#include <launchfit/model/device_limits.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

__device__ inline int lane() { return static_cast<int>(threadIdx.x % warp_size); }

/// The shuffle changes no value. It tells the compiler that all lanes agree, so that branches on
/// the result need no code for reconverging.
__device__ inline unsigned warp_in_block() { return __shfl_sync(~0U, threadIdx.x / warp_size, 0); }

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
