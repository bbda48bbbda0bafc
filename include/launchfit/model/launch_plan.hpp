// The planner's answer.
#pragma once

#include <cstddef>
#include <launchfit/model/dims.hpp>
#include <launchfit/model/kernel_resources.hpp>
#include <launchfit/model/launch_modes.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The live kernel and GPU that a plan is for. A plan made from limits alone has neither.
struct plan_owner {
  const void* kernel = nullptr;
  int device = -1;
  std::uint64_t fingerprint = 0;  ///< Tells apart kernels that were loaded at one address in turn.

  bool operator==(const plan_owner& other) const {
    return kernel == other.kernel && device == other.device && fingerprint == other.fingerprint;
  }
};

}  // namespace detail

/// A launch's shape, with what it was made from. It launches only its own kernel, on its own GPU.
struct launch_plan {
  dims grid{0, 0, 0};
  dims block;
  std::size_t shared_bytes = 0;  ///< Dynamic shared memory per block.
  int blocks_per_sm = 0;         ///< Resident at once.
  launch_modes modes;

  // What the plan was made from.
  const char* name = "The kernel";
  kernel_resources kernel;
  device_limits gpu;
  detail::plan_owner owner;  ///< Internal.

  /// Whether the work had no items. Launching such a plan succeeds and does nothing.
  bool empty() const { return grid.x == 0 || grid.y == 0 || grid.z == 0; }

  /// The share of an SM's threads that the resident blocks take, from 0 to 1.
  double occupancy() const {
    const auto threads = detail::round_up<std::int64_t>(block.count(), warp_size) * blocks_per_sm;
    return static_cast<double>(threads) / gpu.max_threads_per_sm;
  }
};

LAUNCHFIT_END_NAMESPACE
