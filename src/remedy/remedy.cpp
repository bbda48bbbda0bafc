#include "src/remedy/remedy.hpp"

namespace cli {

no_split split_ruled_out(const launchfit::kernel_resources& kernel, const launch_shape& launch) {
  if (launch.stays_whole) return no_split::tied_blocks;
  return launch.shared_bytes > 0 || kernel.static_shared > 0 ? no_split::shared_memory
                                                             : no_split::none;
}

remedy choose_remedy(const launchfit::device_limits& gpu, const launchfit::kernel_resources& kernel,
                     const launch_shape& launch, const split_verdict& proof,
                     std::int64_t max_threads) {
  remedy chosen;
  chosen.why_not = split_ruled_out(kernel, launch);
  if (chosen.why_not != no_split::none) return chosen;

  launchfit::work same_threads = launchfit::split(launch.grid, launch.block, proof.axes());
  if (max_threads != INT64_MAX) same_threads = same_threads.max_block(max_threads);
  const fit_verdict split = judge_fit(gpu, kernel, same_threads);
  if (split.fits() && split.grid.count() > 0) return {remedy::split, split.grid, split.block};

  chosen.why_not = no_split::no_smaller_block;
  for (std::size_t axis = 0; axis < 3 && chosen.why_not != no_split::unproved; ++axis) {
    if (launch.block[static_cast<int>(axis)] <= 1 || proof.allows(axis)) continue;
    chosen.why_not = no_split::unproved;
    chosen.axis = axis;
  }
  return chosen;
}

}  // namespace cli
