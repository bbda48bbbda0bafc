// How a renumbered twin is launched, and finds the indices that the program asked for.
//
// The grid's y and z are one run of rows, so y = row % asked y, and z = row / asked y. A block is
// one run of threads. The rows are laid end to end along x, which is the fastest. If that would be
// too long, or blocks are cut into parts of whole warps, they are folded into a legal y and z:
//
//   flat      row = blockIdx.x / asked x                   x = blockIdx.x % asked x
//   folded    row = blockIdx.z * gridDim.y + blockIdx.y    x = blockIdx.x / parts
//             thread = blockIdx.x % parts * blockDim.x + threadIdx.x
//
// So blocks start in the order that they would have, and each warp keeps its threads and their
// lanes. Rows and threads beyond the last exit at once.
#pragma once

#include <cstdint>
#include <optional>

#include "src/remedy/launch_shape.hpp"
#include "src/remedy/twin_verdict.hpp"

namespace cli {

/// Up to here, a thread's index can be divided with 32 bits.
constexpr std::int64_t max_spread_threads = 65536;

/// Every twin takes this after the kernel's own arguments. With an inverse of (2^k - 1) / d, the
/// quotient n / d is the upper half of (n + 1) * inverse.
struct twin_argument {
  std::uint64_t inverse_of_grid_x;
  std::uint64_t inverse_of_grid_y;
  std::uint64_t inverse_of_parts;
  std::uint32_t inverse_of_block_x;
  std::uint32_t inverse_of_block_y;
  launchfit::dims grid;  ///< As asked for, so that a graph's node can be read back too.
  launchfit::dims block;
  std::uint32_t rows;
  std::uint32_t threads;
  std::uint32_t parts;
  std::uint32_t unused = 0;
};

/// The blocks that each asked one becomes, if the twin's have `block`.
inline std::int64_t parts_of(const launch_shape& asked, launchfit::dims block) {
  return launchfit::detail::ceil_div(asked.threads(), block.count());
}

/// Nothing if there are too many blocks.
inline std::optional<launchfit::dims> flat_grid(const launch_shape& asked) {
  using launchfit::detail::saturating_multiply;
  const std::int64_t blocks =
      saturating_multiply(asked.grid.x, saturating_multiply(asked.grid.y, asked.grid.z));
  if (blocks > launchfit::detail::max_grid_blocks_on(0)) return std::nullopt;
  return launchfit::detail::narrow(blocks);
}

/// Nothing if not even that grid is legal.
inline std::optional<launchfit::dims> folded_grid(const launch_shape& asked,
                                                  launchfit::dims block) {
  using launchfit::detail::ceil_div;
  constexpr std::int64_t side = launchfit::detail::max_grid_blocks_on(1);
  const std::int64_t rows = launchfit::detail::saturating_multiply(asked.grid.y, asked.grid.z);
  const std::int64_t x =
      launchfit::detail::saturating_multiply(asked.grid.x, parts_of(asked, block));
  if (rows > side * side || x > launchfit::detail::max_grid_blocks_on(0)) return std::nullopt;
  const std::int64_t z = ceil_div(rows, side);
  return launchfit::detail::narrow({x, ceil_div(rows, z), z});
}

inline twin_argument twin_argument_for(const launch_shape& asked, launchfit::dims block) {
  const launchfit::dims grid = launchfit::detail::narrow(asked.grid);
  const launchfit::dims whole = launchfit::detail::narrow(asked.block);
  const auto parts = static_cast<std::uint32_t>(parts_of(asked, block));
  return {UINT64_MAX / grid.x,
          UINT64_MAX / grid.y,
          UINT64_MAX / parts,  // NOLINT(clang-analyzer-core.DivideZero): no empty block is mended.
          UINT32_MAX / whole.x,
          UINT32_MAX / whole.y,
          grid,
          whole,
          grid.y * grid.z,
          static_cast<std::uint32_t>(asked.threads()),
          parts};
}

}  // namespace cli
