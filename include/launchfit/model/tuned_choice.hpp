// What tuning may decide, and the launch that follows from it.
#pragma once

#include <cstdint>
#include <launchfit/model/planner.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr std::int64_t any_blocks = INT64_MAX;

/// A shape for one kernel, or else a place in a list of variants.
struct tuned_choice {
  dims block{0, 0, 0};
  std::int64_t most_blocks = any_blocks;  ///< Of a strided grid.
  int variant = -1;
};

/// Whether the work is well formed, and leaves its block or its grid open.
inline bool leaves_a_choice(const request& work) {
  return work.mistake == nullptr && !work.empty() &&
         (work.kind == work_kind::strided || !work.block_is_pinned());
}

/// Whether `for_each_permitted_block` would visit this block, without the walk.
inline bool permits(const kernel_fit& fit, const request& work, const extents& block) {
  if (work.block_is_pinned())
    return block.x == work.block.x && block.y == work.block.y && block.z == work.block.z;
  const bool pinned_x = work.block.x != 0;
  if (pinned_x && block.x != work.block.x) return false;
  if (work.flat() && block.y != 1) return false;
  if ((work.flat() || work.rank == 2) && block.z != 1) return false;
  if (larger(block.x, block.y) > most_threads_per_block || block.z > most_block_threads_on(2))
    return false;

  const auto threads = static_cast<int>(block.x * block.y * block.z);
  const auto chosen = pinned_x ? static_cast<int>(block.y * block.z) : threads;
  return (is_power_of_two(chosen) || (work.any_warp_multiple && threads % warp_size == 0)) &&
         threads >= fewest_threads(fit, work) &&
         threads <= smaller<std::int64_t>(work.max_threads, most_threads_per_block);
}

/// A choice may come from a file that anyone has edited, so it passes every check that the policy's
/// own would, on every launch.
inline decision try_choice(const kernel_fit& fit, const request& work,
                           const stream_capacity* stream, const tuned_choice& choice) {
  decision shape;
  shape.refused = check_work(fit, work, stream);
  if (!shape.refused && !permits(fit, work, choice.block))
    shape.refused = {obstacle::no_permitted_block};
  return shape.refused ? shape : try_block(fit, work, choice.block, stream, choice.most_blocks);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
