// Finds a shape: the policy's choice if it fits, otherwise the nearest permitted one that does.
#pragma once

#include <cstdint>
#include <launchfit/model/mode_rules.hpp>
#include <launchfit/model/policy.hpp>
#include <launchfit/model/rules.hpp>
#include <tuple>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Completes the launch that has this block, launch modes aside. A strided grid gets at most
/// `most_blocks`; at 0, the policy chooses.
inline decision complete_block(const kernel_fit& fit, const request& work, const extents& block,
                               std::int64_t most_blocks = 0) {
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
    if (most_blocks == 0) {
      trim_strided_grid(fit, work, wave, grid);
    } else {
      shrink_strided_grid(work, most_blocks, grid);
    }
  }
  shape.grid = narrow(grid);
  return shape;
}

inline decision try_block(const kernel_fit& fit, const request& work, const extents& block,
                          const stream_capacity* stream, std::int64_t most_blocks = 0) {
  const decision shape = complete_block(fit, work, block, most_blocks);
  return shape.refused || !has_modes(fit, work) ? shape : apply_modes(fit, work, stream, shape);
}

/// Tries every permitted block. That is what makes a refusal final: shared_for() and the grid's
/// limits can rule out any one shape and allow its neighbour.
LAUNCHFIT_COLD inline decision search_blocks(const kernel_fit& fit, const request& work,
                                             const stream_capacity* stream, extents preferred) {
  const auto ratio = [](std::int64_t a, std::int64_t b) {
    return larger(a, b) * most_threads_per_block / smaller(a, b);
  };
  // Lower is better: a shape that fits by its likeness to the preferred one, and a shape that does
  // not by how near it came.
  const auto rank = [&](const decision& shape) {
    const std::int64_t stage = shape.refused ? -shape.refused.kind : INT64_MIN;
    const double excess = static_cast<double>(shape.refused.need) /
                          static_cast<double>(larger<std::int64_t>(shape.refused.room, 1));
    return std::make_tuple(stage, excess, ratio(shape.block.count(), narrow(preferred).count()),
                           ratio(shape.block.x, preferred.x), ratio(shape.block.y, preferred.y));
  };

  decision best;
  best.refused = {obstacle::no_permitted_block};
  for_each_permitted_block(fit, work, [&](const extents& block) {
    const decision shape = try_block(fit, work, block, stream);
    if (rank(shape) < rank(best)) best = shape;
  });
  return best;
}

/// A copy of plain work in which the compiler sees every other field at its default, so that most
/// of the planner folds away.
template <int Rank>
request plain_copy(const request& work) {
  request plain;
  plain.kind = work.kind == work_kind::cover ? work_kind::cover : work_kind::strided;
  plain.rank = Rank;
  plain.any_warp_multiple = work.any_warp_multiple;
  plain.wide_index = work.wide_index;
  plain.plain = true;
  plain.size = {work.size.x, Rank == 1 ? 1 : work.size.y};
  plain.name = work.name;
  return plain;
}

/// The policy's choice for plain work.
template <int Rank>
decision try_plain(const kernel_fit& fit, const request& work) {
  const request plain = plain_copy<Rank>(work);
  return complete_block(fit, plain, preferred_block(fit, plain));
}

inline bool is_plain(const kernel_fit& fit, const request& work) {
  return work.plain && !fit.needs_cluster && fit.max_threads >= warp_size;
}

/// What `decide` would, unless it is a refusal: then another block may still fit.
inline decision try_plain(const kernel_fit& fit, const request& work) {
  return work.rank == 1 ? try_plain<1>(fit, work) : try_plain<2>(fit, work);
}

/// What stops the work, its modes included, whatever its shape.
inline obstacle check_work(const kernel_fit& fit, const request& work,
                           const stream_capacity* stream) {
  const obstacle refused = check_request(fit, work);
  return refused || !has_modes(fit, work) ? refused : check_modes(fit, work, stream);
}

/// Without a `stream`, a cooperative launch has the whole GPU.
inline decision decide(const kernel_fit& fit, const request& work,
                       const stream_capacity* stream = nullptr) {
  decision shape;
  shape.refused = check_work(fit, work, stream);
  if (shape.refused || work.empty()) return shape;

  const bool pinned = work.block_is_pinned();
  const extents block = pinned ? work.block : preferred_block(fit, work);
  shape = try_block(fit, work, block, stream);
  if (pinned || (!shape.refused && shape.block.count() >= fewest_threads(fit, work))) return shape;
  return search_blocks(fit, work, stream, block);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
