// The ways of launching that need more from the GPU than a plain launch does.
#pragma once

#include <launchfit/model/dims.hpp>

LAUNCHFIT_BEGIN_NAMESPACE

struct launch_modes {
  dims cluster{0, 0, 0};  ///< In blocks, or all 0 for no clusters.
  bool cooperative = false;
  bool programmatic_dependency = false;

  constexpr bool has_cluster() const { return cluster.x != 0; }
  constexpr bool any() const { return has_cluster() || cooperative || programmatic_dependency; }
};

LAUNCHFIT_END_NAMESPACE
