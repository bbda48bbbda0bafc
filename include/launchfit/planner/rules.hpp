// Which shapes the GPU can launch. Speed plays no part here.
#pragma once

#include <cstdint>
#include <launchfit/planner/blocks.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Without wide_index(), items plus threads on an axis stay within this.
constexpr std::int64_t int_index_range = std::int64_t{1} << 31;

/// What stops a launch. It holds numbers only, so that first_fit can pass over it without
/// allocating; refusal.hpp puts it into words.
struct obstacle {
  /// In the order checked: of two blocks, the one with the later kind came nearer to fitting.
  enum kind_type {
    none,
    mistake,
    split_with_shared,
    architecture,
    stack,
    missing_mode,
    cluster_size,
    no_permitted_block,
    required_block,
    not_a_split,
    block_axis,
    block_threads,
    caller_bounds,
    launch_bounds,
    registers,
    shared_memory,
    grid_axis,
    index_range,
    partial_cluster,
    cluster_room,
    residency,
  };

  kind_type kind = none;
  int axis = 0;  ///< For `residency`, the SMs.
  std::int64_t need = 0;
  std::int64_t room = 0;  ///< Only where the kernel and the GPU alone do not give it.

  explicit operator bool() const { return kind != none; }
};

/// A launch's shape, or the shape that came nearest and what stopped it.
struct decision {
  obstacle refused;
  dims grid{0, 0, 0};
  dims block;  ///< A pinned block too large to launch may not fit in here; the request has it.
  std::int64_t shared_bytes = 0;
  int blocks_per_sm = 0;
  bool is_tuned = false;
};

inline const char* kernel_name(const kernel_fit& fit, const launch_request& request) {
  return request.name != nullptr ? request.name : fit.name;
}

/// What stops the work whatever its shape.
inline obstacle check_request(const kernel_fit& fit, const launch_request& request) {
  if (request.mistake != nullptr) return {obstacle::mistake};
  if (request.kind == work_kind::split && fit.kernel.static_shared != 0)
    return {obstacle::split_with_shared};
  const int compiled_sm = fit.kernel.compiled_sm;
  if (request.required_sm > fit.gpu.sm || (compiled_sm != 0 && request.required_sm > compiled_sm)) {
    return {obstacle::architecture};
  }
  return {fit.has_room_for_stack() ? obstacle::none : obstacle::stack};
}

/// What stops a pinned block: the kernel requires another, or the work's threads cannot be cut so.
inline obstacle check_block_is_allowed(const kernel_fit& fit, const launch_request& request,
                                       const extents& block) {
  const dims required = fit.kernel.required_block;
  if (required.x != 0 && !same(block, required)) return {obstacle::required_block};
  if (request.kind != work_kind::split) return {};
  const dims original = original_block(fit, request);
  const bool is_split = larger(block.x, larger(block.y, block.z)) <= INT32_MAX &&
                        splits(original, splitting_axes(fit, request), narrow(block));
  return {is_split ? obstacle::none : obstacle::not_a_split};
}

/// A result of shared_for() that is negative, or was too large to be signed, never fits.
inline std::int64_t dynamic_shared_bytes(const launch_request& request, dims block) {
  std::int64_t bytes = request.shared_bytes;
  if ((request.shared_bytes_per_thread | request.shared_bytes_per_warp) != 0) {
    const int threads = static_cast<int>(block.count());
    bytes = saturating_add(bytes, saturating_multiply(request.shared_bytes_per_thread, threads));
    bytes = saturating_add(bytes,
                           saturating_multiply(request.shared_bytes_per_warp, warps_in(threads)));
  }
  if (request.shared_for) {
    const std::int64_t computed = request.shared_for(block);
    bytes = computed < 0 ? INT64_MAX : saturating_add(bytes, computed);
  }
  return bytes;
}

/// What stops a block of this size, shared memory aside.
inline obstacle check_threads(const kernel_fit& fit, const launch_request& request,
                              const extents& block) {
  // The axes come first, so that their product cannot overflow.
  if (block.x > max_block_threads_on(0)) return {obstacle::block_axis, 0, block.x};
  if (block.y > max_block_threads_on(1)) return {obstacle::block_axis, 1, block.y};
  if (block.z > max_block_threads_on(2)) return {obstacle::block_axis, 2, block.z};

  const std::int64_t threads = block.x * block.y * block.z;
  if (threads > fit.gpu.max_threads_per_block) return {obstacle::block_threads, 0, threads};
  if (threads < request.min_threads || threads > request.max_threads) {
    return {obstacle::caller_bounds, 0, threads};
  }
  if (threads > fit.kernel.max_threads) return {obstacle::launch_bounds, 0, threads};
  if (threads <= fit.max_threads) return {};
  if (!fit.has_room_for_static_shared()) return {obstacle::shared_memory};
  return {obstacle::registers, 0, threads};
}

inline bool may_shrink(const launch_request& request, int axis) {
  return request.kind == work_kind::strided && request.counts_items_on(axis);
}

/// Sets `blocks` to the most that one axis of the grid should have: all that the work needs, or for
/// strided work as many of them as are legal. `wave` blocks are resident at once.
inline obstacle size_grid_axis(const kernel_fit& fit, const launch_request& request, int axis,
                               std::int64_t block, std::int64_t wave, std::int64_t& blocks) {
  const std::int64_t size = request.size[axis];
  const bool items = request.counts_items_on(axis);

  blocks = items ? blocks_to_cover(size, static_cast<int>(block)) : size;
  if (request.kind == work_kind::split) {
    const std::int64_t original = extents(original_block(fit, request))[axis];
    if (original != block)
      blocks = saturating_multiply(size, blocks_to_cover(original, static_cast<int>(block)));
  }
  if (blocks > max_grid_blocks_on(axis)) {
    if (!may_shrink(request, axis)) return {obstacle::grid_axis, axis, blocks};
    blocks = max_grid_blocks_on(axis);
  }

  const std::int64_t spare_indices = int_index_range - size;
  if (!items || request.wide_index || blocks * block <= spare_indices) return {};
  const std::int64_t fewest = may_shrink(request, axis) ? smaller(blocks, wave) : blocks;
  if (fewest * block > spare_indices) return {obstacle::index_range, axis, fewest * block};
  blocks = spare_indices / block;
  return {};
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
