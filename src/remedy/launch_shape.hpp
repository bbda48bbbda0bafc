#pragma once

#include <launchfit/model/device_limits.hpp>
#include <launchfit/model/work.hpp>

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
  bool is_empty() const { return grid.x == 0 || grid.y == 0 || grid.z == 0; }
  bool is_flat() const { return grid.y == 1 && grid.z == 1 && block.y == 1 && block.z == 1; }

  bool has_legal_grid() const {
    using launchfit::detail::max_grid_blocks_on;
    return grid.x <= max_grid_blocks_on(0) && grid.y <= max_grid_blocks_on(1) &&
           grid.z <= max_grid_blocks_on(2);
  }
  /// On each axis by itself.
  bool has_legal_block() const {
    using launchfit::detail::max_block_threads_on;
    return block.x <= max_block_threads_on(0) && block.y <= max_block_threads_on(1) &&
           block.z <= max_block_threads_on(2);
  }

  launchfit::work as_work() const { return launchfit::exact(grid, block).shared(shared_bytes); }
};

}  // namespace cli
