// Finds a shape: the policy's choice if it fits, otherwise the nearest permitted one that does.
#pragma once

#include <cstdint>
#include <launchfit/model/policy.hpp>
#include <launchfit/model/rules.hpp>
#include <tuple>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// A launch's shape, or the shape that came nearest and what stopped it.
struct decision {
  obstacle refused;
  dims grid{0, 0, 0};
  dims block;  ///< A pinned block too large to launch may not fit in here; the request has it.
  std::int64_t shared_bytes = 0;
  int blocks_per_sm = 0;
};

/// Completes the launch that has this block.
inline decision try_block(const kernel_fit& fit, const request& work, const extents& block) {
  decision shape;
  shape.block = narrow(block);
  shape.refused = check_threads(fit, work, block);
  if (shape.refused) return shape;

  shape.shared_bytes = dynamic_shared_bytes(work, shape.block);
  shape.blocks_per_sm =
      fit.resident_blocks(static_cast<int>(shape.block.count()), shape.shared_bytes);
  if (shape.blocks_per_sm == 0) {
    shape.refused = {obstacle::shared_memory, 0, shape.shared_bytes};
    return shape;
  }

  const std::int64_t wave = std::int64_t{shape.blocks_per_sm} * fit.gpu.sm_count;
  extents grid;
  shape.refused = size_grid_axis(work, 0, block.x, wave, grid.x);
  if (!shape.refused) shape.refused = size_grid_axis(work, 1, block.y, wave, grid.y);
  if (!shape.refused) shape.refused = size_grid_axis(work, 2, block.z, wave, grid.z);
  if (!shape.refused && work.kind == work_kind::strided) {
    trim_strided_grid(work, wave, shape.shared_bytes != 0 || fit.kernel.static_shared != 0, grid);
  }
  shape.grid = narrow(grid);
  return shape;
}

/// Tries every permitted block. That is what makes a refusal final: shared_for() and the grid's
/// limits can rule out any one shape and allow its neighbour.
LAUNCHFIT_COLD inline decision search_blocks(const kernel_fit& fit, const request& work,
                                             extents preferred) {
  const auto ratio = [](std::int64_t a, std::int64_t b) {
    return larger(a, b) * most_threads_per_block / smaller(a, b);
  };
  // Lower is better: a shape that fits by its likeness to the preferred one, and a shape that does
  // not by how near it came.
  const auto rank = [&](const decision& shape) {
    const std::int64_t stage = shape.refused ? -shape.refused.kind : INT64_MIN;
    return std::make_tuple(stage, shape.refused.need,
                           ratio(shape.block.count(), narrow(preferred).count()),
                           ratio(shape.block.x, preferred.x), ratio(shape.block.y, preferred.y));
  };

  decision best;
  best.refused = {obstacle::no_permitted_block};
  for_each_permitted_block(fit, work, [&](const extents& block) {
    const decision shape = try_block(fit, work, block);
    if (rank(shape) < rank(best)) best = shape;
  });
  return best;
}

/// The policy's choice for plain work. It reads a copy in which the compiler sees every other field
/// at its default, so most of the planner folds away.
template <int Rank>
decision try_plain(const kernel_fit& fit, const request& work) {
  request plain;
  plain.kind = work.kind == work_kind::cover ? work_kind::cover : work_kind::strided;
  plain.rank = Rank;
  plain.wide_index = work.wide_index;
  plain.size = {work.size.x, Rank == 1 ? 1 : work.size.y};
  return try_block(fit, plain, preferred_block(fit, plain));
}

inline decision decide(const kernel_fit& fit, const request& work) {
  decision shape;
  if (work.plain && fit.max_threads >= warp_size) {
    shape = work.rank == 1 ? try_plain<1>(fit, work) : try_plain<2>(fit, work);
    if (!shape.refused) return shape;
    shape = {};
  }

  shape.refused = check_request(fit, work);
  if (shape.refused || work.empty()) return shape;

  const bool pinned = work.block_is_pinned();
  const extents block = pinned ? work.block : preferred_block(fit, work);
  shape = try_block(fit, work, block);
  if (pinned || (!shape.refused && shape.block.count() >= fewest_threads(fit, work))) return shape;
  return search_blocks(fit, work, block);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
