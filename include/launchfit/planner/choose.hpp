// How a shape is chosen. The first of these that fits is taken:
//
//   1. the tuned choice, if a tuning file or learning has given one;
//   2. the block that the policy prefers;
//   3. of all the permitted blocks, the one most like that.
//
// So a refusal means that none fits. blocks.hpp says what is permitted, rules.hpp and
// mode_rules.hpp what fits, and policy.hpp what is likely to be fast.
#pragma once

#include <cstdint>
#include <launchfit/planner/mode_rules.hpp>
#include <launchfit/planner/policy.hpp>
#include <launchfit/planner/rules.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr std::int64_t policy_grid = 0;
constexpr std::int64_t any_blocks = INT64_MAX;

/// A shape for one kernel, or else a place in a list of variants.
struct tuned_choice {
  dims block{0, 0, 0};
  std::int64_t max_blocks = any_blocks;  ///< Of a strided grid.
  int variant = -1;
};

/// The launch that has this block, launch modes aside. A strided grid gets at most `max_blocks`.
inline decision complete_block(const kernel_fit& fit, const launch_request& request,
                               const extents& block, std::int64_t max_blocks = policy_grid) {
  decision shape;
  shape.block = narrow(block);
  shape.refused = check_threads(fit, request, block);
  if (shape.refused) return shape;

  shape.shared_bytes = dynamic_shared_bytes(request, shape.block);
  shape.blocks_per_sm =
      fit.resident_blocks(static_cast<int>(shape.block.count()), shape.shared_bytes);
  if (shape.blocks_per_sm == 0) {
    shape.refused = {obstacle::shared_memory, 0, shape.shared_bytes};
    return shape;
  }

  const std::int64_t wave = std::int64_t{shape.blocks_per_sm} * fit.gpu.sm_count;
  extents grid;
  shape.refused = size_grid_axis(fit, request, 0, block.x, wave, grid.x);
  if (!shape.refused) shape.refused = size_grid_axis(fit, request, 1, block.y, wave, grid.y);
  if (!shape.refused) shape.refused = size_grid_axis(fit, request, 2, block.z, wave, grid.z);
  if (!shape.refused && request.kind == work_kind::strided) {
    const std::int64_t whole = grid.x * grid.y * grid.z;
    if (max_blocks == policy_grid) max_blocks = preferred_blocks(fit, request, wave, whole);
    if (whole > max_blocks) shrink_strided_grid(request, max_blocks, grid);
  }
  shape.grid = narrow(grid);
  return shape;
}

/// The same, held to all that only some kernels and work ask for.
LAUNCHFIT_FLATTEN inline decision shape_with_block(const kernel_fit& fit,
                                                   const launch_request& request,
                                                   const driver_answers* driver,
                                                   const extents& block,
                                                   std::int64_t max_blocks = policy_grid) {
  const obstacle forbidden = check_block_is_allowed(fit, request, block);
  if (forbidden) return {forbidden, {0, 0, 0}, narrow(block)};
  const decision shape = complete_block(fit, request, block, max_blocks);
  return shape.refused || !has_modes(fit, request) ? shape
                                                   : apply_modes(fit, request, driver, shape);
}

/// The choice that gives this shape again, and its like at other sizes.
LAUNCHFIT_COLD inline tuned_choice choice_of(const kernel_fit& fit, const launch_request& request,
                                             const driver_answers* driver, const decision& shape) {
  const bool is_trimmed =
      request.kind == work_kind::strided &&
      shape_with_block(fit, request, driver, shape.block, any_blocks).grid != shape.grid;
  return {shape.block, is_trimmed ? shape.grid.count() : any_blocks};
}

/// Step 3. If no block fits, it returns the one that came nearest.
LAUNCHFIT_COLD inline decision search_blocks(const kernel_fit& fit, const launch_request& request,
                                             const driver_answers* driver, extents preferred) {
  // Lower is better, and the earlier measures come first.
  struct distance {
    double measures[5];

    bool operator<(const distance& other) const {
      int first = 0;
      while (first < 4 && measures[first] == other.measures[first]) ++first;
      return measures[first] < other.measures[first];
    }
  };
  const auto ratio = [](std::int64_t a, std::int64_t b) {
    const std::int64_t in_1024ths = larger(a, b) * max_threads_per_block / smaller(a, b);
    return static_cast<double>(in_1024ths);
  };

  const auto preferred_threads = smaller<std::int64_t>(fixed_threads(preferred), INT32_MAX);
  decision best;
  best.refused = {obstacle::no_permitted_block};
  distance nearest{{0}};
  for_each_permitted_block(fit, request, [&](const extents& block) {
    const decision shape = shape_with_block(fit, request, driver, block);
    const obstacle& refused = shape.refused;
    const distance away{
        {refused ? -static_cast<double>(refused.kind) : -1e9,
         static_cast<double>(refused.need) / larger(static_cast<double>(refused.room), 1.0),
         ratio(shape.block.count(), preferred_threads), ratio(block.x, preferred.x),
         ratio(block.y, preferred.y)}};
    if (!(away < nearest)) return;
    best = shape;
    nearest = away;
  });
  return best;
}

/// What stops the work, its modes included, whatever its shape.
inline obstacle check_work(const kernel_fit& fit, const launch_request& request,
                           const driver_answers* driver) {
  const obstacle refused = check_request(fit, request);
  return refused || !has_modes(fit, request) ? refused : check_modes(fit, request, driver);
}

LAUNCHFIT_NOINLINE inline decision choose_in_full(const kernel_fit& fit,
                                                  const launch_request& request,
                                                  const driver_answers* driver,
                                                  const tuned_choice* tuned) {
  decision shape;
  shape.refused = check_work(fit, request, driver);
  if (shape.refused || request.empty()) return shape;
  const extents fixed = fixed_axes(fit, request);

  // A choice comes from a file that anyone may have edited, so it passes every check, every time.
  if (tuned != nullptr && permits(fit, request, fixed, tuned->block)) {
    shape = shape_with_block(fit, request, driver, tuned->block, tuned->max_blocks);
    shape.is_tuned = true;
    if (!shape.refused) return shape;
  }
  if (is_whole(fixed)) return shape_with_block(fit, request, driver, fixed);
  // Before the policy, which would hand such a block to shared_for().
  if (fixed_threads(fixed) > max_threads_per_block || fixed.z > max_block_threads_on(2))
    return {{obstacle::no_permitted_block}, {0, 0, 0}, {}};

  const extents preferred = preferred_block(fit, request);
  if (permits(fit, request, fixed, preferred)) {
    shape = shape_with_block(fit, request, driver, preferred);
    if (!shape.refused) return shape;
  }
  return search_blocks(fit, request, driver, preferred);
}

/// Step 1 or 2 for plain work, at half the cost: on this copy the compiler sees every other field
/// at its default, and so folds most of the planner away. `Rank` is 3 for a split.
template <int Rank>
decision choose_plainly(const kernel_fit& fit, const launch_request& request,
                        const tuned_choice* tuned) {
  if (Rank == 3 && fit.kernel.static_shared != 0)
    return {{obstacle::split_with_shared}, {0, 0, 0}, {}};
  launch_request plain;
  plain.kind = Rank == 3                          ? work_kind::split
               : request.kind == work_kind::cover ? work_kind::cover
                                                  : work_kind::strided;
  plain.rank = Rank;
  plain.any_warp_multiple = request.any_warp_multiple;
  plain.wide_index = request.wide_index;
  plain.size = {request.size.x, Rank >= 2 ? request.size.y : 1, Rank == 3 ? request.size.z : 1};
  plain.block = {0, Rank == 2 ? 0 : 1, 1};
  if (Rank == 3) plain.original.x = request.original.x;

  const extents block = tuned != nullptr ? extents(tuned->block) : preferred_block(fit, plain);
  if (tuned != nullptr && !permits(fit, plain, plain.block, block))
    return {{obstacle::no_permitted_block}, {0, 0, 0}, {}};
  decision shape =
      complete_block(fit, plain, block, tuned != nullptr ? tuned->max_blocks : policy_grid);
  shape.is_tuned = tuned != nullptr;
  return shape;
}

/// Without a `driver`, the answer comes from the model alone.
inline decision choose_shape(const kernel_fit& fit, const launch_request& request,
                             const driver_answers* driver = nullptr,
                             const tuned_choice* tuned = nullptr) {
  if (LAUNCHFIT_LIKELY(request.plain && fit.is_ordinary)) {
    const decision shape = LAUNCHFIT_LIKELY(request.rank == 1)
                               ? choose_plainly<1>(fit, request, tuned)
                           : request.rank == 2 ? choose_plainly<2>(fit, request, tuned)
                                               : choose_plainly<3>(fit, request, tuned);
    if (LAUNCHFIT_LIKELY(!shape.refused)) return shape;
  }
  return choose_in_full(fit, request, driver, tuned);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
