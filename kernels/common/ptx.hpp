// The inline PTX that the kernels use.
#pragma once

#include <cuda_runtime.h>

#include <launchfit/model/config.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Starts a cache line on its way from memory, without taking a register or waiting.
__device__ inline void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
