// The barrier of a cooperative launch. The CPU simulator has a file of its own in place of this.
#pragma once

#include <launchfit/model/config.hpp>

#include "kernels/common/ptx.hpp"

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
#include <cooperative_groups.h>
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int grid_barrier_sm = 60;

__device__ inline void synchronise_grid() {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
  cooperative_groups::this_grid().sync();
#else
  trap();
#endif
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
