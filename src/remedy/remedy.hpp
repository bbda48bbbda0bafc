// What is the remedy for a launch that does not fit? One function chooses, for the audit's advice,
// for `migrate` and for `run`.
#pragma once

#include "src/remedy/fit_verdict.hpp"
#include "src/remedy/split_verdict.hpp"

namespace cli {

/// A launch, as `<<<>>>` or the driver is given it.
struct launch_shape {
  launchfit::extents grid;
  launchfit::extents block;
  std::int64_t shared_bytes = 0;  ///< Dynamic.
  bool stays_whole = false;       ///< Its blocks are cooperative, or in clusters.

  std::int64_t threads() const {
    using launchfit::detail::saturating_multiply;
    return saturating_multiply(saturating_multiply(block.x, block.y), block.z);
  }
  launchfit::work as_work() const { return launchfit::exact(grid, block).shared(shared_bytes); }
};

/// Why a launch is not split.
enum class no_split {
  none,
  tied_blocks,
  shared_memory,
  oversized_block,  ///< `run` leaves alone what no GPU would take.
  unproved,         ///< On `remedy::axis`, by the kernel's split_verdict.
  no_smaller_block,
};

struct remedy {
  enum kind_type { none, split };

  kind_type kind = none;
  launchfit::dims grid;  ///< What is launched in its place.
  launchfit::dims block;
  no_split why_not = no_split::none;
  std::size_t axis = 0;

  explicit operator bool() const { return kind != none; }
};

/// What rules out a split whatever the kernel's code does, so that no proof need be sought.
no_split split_ruled_out(const launchfit::kernel_resources& kernel, const launch_shape& launch);

/// The remedy's block has at most `max_threads`.
remedy choose_remedy(const launchfit::device_limits& gpu, const launchfit::kernel_resources& kernel,
                     const launch_shape& launch, const split_verdict& proof,
                     std::int64_t max_threads = INT64_MAX);

}  // namespace cli
