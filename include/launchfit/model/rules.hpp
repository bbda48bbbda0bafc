// Which blocks the caller permits, and which the GPU can launch. Speed plays no part here.
#pragma once

#include <cstdint>
#include <launchfit/model/kernel_fit.hpp>
#include <launchfit/model/request.hpp>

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
    architecture,
    missing_mode,
    cluster_size,
    no_permitted_block,
    block_axis,
    block_threads,
    caller_bounds,
    launch_bounds,
    registers,
    shared_memory,
    grid_axis,
    index_range,
    partial_cluster,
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
};

inline const char* kernel_name(const kernel_fit& fit, const request& work) {
  return work.name != nullptr ? work.name : fit.name;
}

/// What stops the work whatever its shape.
inline obstacle check_request(const kernel_fit& fit, const request& work) {
  if (work.mistake != nullptr) return {obstacle::mistake};
  const int compiled_sm = fit.kernel.compiled_sm;
  if (work.required_sm > fit.gpu.sm || (compiled_sm != 0 && work.required_sm > compiled_sm)) {
    return {obstacle::architecture};
  }
  return {};
}

/// The fewest threads that the planner may choose. Warp shuffles need a full warp, so it goes
/// below one only when the launch bounds or max_block() leave no room for it.
inline std::int64_t fewest_threads(const kernel_fit& fit, const request& work) {
  std::int64_t full_warp = work.block.x != 0 ? work.block.x : warp_size;
  while (full_warp < warp_size) full_warp *= 2;
  const bool room = full_warp <= smaller<std::int64_t>(fit.kernel.max_threads, work.max_threads);
  return larger<std::int64_t>(work.min_threads, room ? warp_size : 1);
}

/// Calls `visit(block)` for the pinned block, or else for every block that the planner may choose.
template <class Visit>
void for_each_permitted_block(const kernel_fit& fit, const request& work, Visit visit) {
  if (work.block_is_pinned()) {
    visit(work.block);
    return;
  }
  if (work.block.x > most_threads_per_block) return;
  const std::int64_t fewest = fewest_threads(fit, work);
  const int most =
      static_cast<int>(smaller<std::int64_t>(work.max_threads, most_threads_per_block));
  const int pinned_x = static_cast<int>(work.block.x);
  const int last_x = pinned_x != 0 ? pinned_x : most;
  const int last_y = work.flat() ? 1 : most;
  const int last_z = work.flat() || work.rank == 2 ? 1 : most_block_threads_on(2);
  const auto after = [&](int size) { return work.any_warp_multiple ? size + 1 : size * 2; };

  for (int x = larger(pinned_x, 1); x <= last_x; x = after(x)) {
    for (int y = 1; y <= last_y && x * y <= most; y = after(y)) {
      for (int z = 1; z <= last_z && x * y * z <= most; z = after(z)) {
        const int threads = x * y * z;
        const bool chosen_power_of_two = is_power_of_two(pinned_x != 0 ? y * z : threads);
        const bool well_formed = chosen_power_of_two || threads % warp_size == 0;
        if (well_formed && threads >= fewest) visit(extents{x, y, z});
      }
    }
  }
}

/// A result of shared_for() that is negative, or was too large to be signed, never fits.
inline std::int64_t dynamic_shared_bytes(const request& work, dims block) {
  std::int64_t bytes = work.shared_bytes;
  if ((work.shared_bytes_per_thread | work.shared_bytes_per_warp) != 0) {
    const int threads = static_cast<int>(block.count());
    bytes = saturating_add(bytes, saturating_multiply(work.shared_bytes_per_thread, threads));
    bytes =
        saturating_add(bytes, saturating_multiply(work.shared_bytes_per_warp, warps_in(threads)));
  }
  if (work.shared_for) {
    const std::int64_t computed = work.shared_for(block);
    bytes = computed < 0 ? INT64_MAX : saturating_add(bytes, computed);
  }
  return bytes;
}

/// What stops a block of this size, shared memory aside.
inline obstacle check_threads(const kernel_fit& fit, const request& work, const extents& block) {
  // The axes come first, so that their product cannot overflow.
  if (block.x > most_block_threads_on(0)) return {obstacle::block_axis, 0, block.x};
  if (block.y > most_block_threads_on(1)) return {obstacle::block_axis, 1, block.y};
  if (block.z > most_block_threads_on(2)) return {obstacle::block_axis, 2, block.z};

  const std::int64_t threads = block.x * block.y * block.z;
  if (threads > fit.gpu.max_threads_per_block) return {obstacle::block_threads, 0, threads};
  if (threads < work.min_threads || threads > work.max_threads) {
    return {obstacle::caller_bounds, 0, threads};
  }
  if (threads > fit.kernel.max_threads) return {obstacle::launch_bounds, 0, threads};
  if (threads <= fit.max_threads) return {};
  if (blocks_by_shared(fit.gpu, fit.kernel.static_shared) == 0) return {obstacle::shared_memory};
  return {obstacle::registers, 0, threads};
}

inline bool may_shrink(const request& work, int axis) {
  return work.kind == work_kind::strided && work.counts_items_on(axis);
}

/// Sets `blocks` to the most that one axis of the grid should have: all that the work needs, or for
/// strided work as many of them as are legal. `wave` blocks are resident at once.
inline obstacle size_grid_axis(const request& work, int axis, std::int64_t block, std::int64_t wave,
                               std::int64_t& blocks) {
  const std::int64_t size = work.size[axis];
  const bool items = work.counts_items_on(axis);

  blocks = items ? blocks_to_cover(size, static_cast<int>(block)) : size;
  if (blocks > most_grid_blocks_on(axis)) {
    if (!may_shrink(work, axis)) return {obstacle::grid_axis, axis, blocks};
    blocks = most_grid_blocks_on(axis);
  }

  const std::int64_t spare_indices = int_index_range - size;
  if (!items || work.wide_index || blocks * block <= spare_indices) return {};
  const std::int64_t fewest = may_shrink(work, axis) ? smaller(blocks, wave) : blocks;
  if (fewest * block > spare_indices) return {obstacle::index_range, axis, fewest * block};
  blocks = spare_indices / block;
  return {};
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
