// The ways of launching that need more from the GPU than a plain launch does.
#pragma once

#include <launchfit/model/dims.hpp>

struct cudaLaunchAttribute_st;

LAUNCHFIT_BEGIN_NAMESPACE

/// What the modifiers cooperative(), cluster(), programmatic_dependency() and attributes() ask for.
struct launch_modes {
  dims cluster{0, 0, 0};  ///< In blocks, or all 0 for no clusters.
  bool cooperative = false;
  bool programmatic_dependency = false;
  int attribute_count = 0;  ///< Of the caller's own, which go to CUDA as they are.
  const cudaLaunchAttribute_st* attributes = nullptr;

  constexpr bool has_cluster() const { return cluster.x != 0; }
  constexpr bool any() const { return cooperative || needs_attributes(); }

  /// Whether only cudaLaunchKernelEx can ask for these.
  constexpr bool needs_attributes() const {
    return has_cluster() || programmatic_dependency || attribute_count != 0;
  }
};

namespace detail {

constexpr int max_own_attributes = 16;

}  // namespace detail

LAUNCHFIT_END_NAMESPACE
