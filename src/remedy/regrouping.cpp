#include "src/remedy/regrouping.hpp"

#include <cmath>
#include <tuple>
#include <vector>

namespace cli {

namespace lf = launchfit;

namespace {

std::int64_t threads_along(const launch_shape& asked, int axis) {
  return lf::detail::saturating_multiply(asked.grid[axis], asked.block[axis]);
}

/// Warps are cut from a block with x fastest, so both blocks must end where a warp does on the
/// first axis in which they differ.
bool keeps_warps(const lf::extents& before, const lf::extents& after) {
  std::int64_t below = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (before[axis] != after[axis])
      return below * before[axis] % lf::warp_size == 0 && below * after[axis] % lf::warp_size == 0;
    below *= before[axis];
  }
  return true;
}

std::vector<std::int64_t> sizes_on(int axis, const launch_shape& asked, bool may_change) {
  std::vector<std::int64_t> sizes;
  const std::int64_t threads = threads_along(asked, axis);
  for (std::int64_t size = 1; size <= lf::detail::max_block_threads_on(axis); ++size) {
    if (may_change ? threads % size == 0 : size == asked.block[axis]) sizes.push_back(size);
  }
  return sizes;
}

/// Lower is better. A block that divides the asked one serves every grid, and one of the same width
/// keeps the kernel's pattern of accesses.
auto cost_of(const lf::extents& block, const launch_shape& asked) {
  constexpr double usual_threads = 256;
  const lf::dims sizes = lf::detail::narrow(block);
  const bool divides =
      asked.block.x % block.x == 0 && asked.block.y % block.y == 0 && asked.block.z % block.z == 0;
  return std::make_tuple(-std::min(lanes_filled_by(sizes), 0.85), !divides,
                         block.x < std::min<std::int64_t>(asked.block.x, lf::warp_size),
                         std::abs(std::log(static_cast<double>(sizes.count()) / usual_threads)),
                         block.x != asked.block.x, -block.x);
}

}  // namespace

std::optional<lf::dims> regrouped_grid(const launch_shape& asked, lf::dims block) {
  lf::extents grid;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t size = lf::extents(block)[axis];
    grid.on(axis) = threads_along(asked, axis) / size;
    if (threads_along(asked, axis) % size != 0 || grid[axis] > lf::detail::max_grid_blocks_on(axis))
      return {};
  }
  return lf::detail::narrow(grid);
}

double lanes_filled_by(lf::dims block) {
  const auto lanes = lf::detail::round_up<std::int64_t>(block.count(), lf::warp_size);
  return static_cast<double>(block.count()) / static_cast<double>(lanes);
}

std::optional<lf::dims> regrouped_block(const launch_shape& asked, const split_verdict& proof,
                                        std::int64_t max_threads) {
  const bool may_change_x = proof.allows(0) || (proof.allows_x_if_flat && asked.is_flat());
  const std::vector<std::int64_t> heights = sizes_on(1, asked, proof.allows(1));
  const std::vector<std::int64_t> depths = sizes_on(2, asked, proof.allows(2));
  std::optional<lf::dims> best;
  for (const std::int64_t x : sizes_on(0, asked, may_change_x)) {
    for (const std::int64_t y : heights) {
      for (const std::int64_t z : depths) {
        if (x * y * z > max_threads) break;
        const lf::extents block(x, y, z);
        if ((proof.ignores_warps || keeps_warps(asked.block, block)) &&
            regrouped_grid(asked, lf::detail::narrow(block)) &&
            (!best || cost_of(block, asked) < cost_of(*best, asked)))
          best = lf::detail::narrow(block);
      }
    }
  }
  return best;
}

}  // namespace cli
