#pragma once

#include "kernels/common/ptx.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int grid_barrier_sm = 60;

inline void synchronise_grid() {
  simulated::expect(fake::self().last.modes.cooperative, "a grid's barrier in a plain launch");
  simulated::synchronise(simulated::scope::cluster);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
