// Which blocks the caller and the kernel permit. Whether the GPU can launch them is for rules.hpp.
#pragma once

#include <cstdint>
#include <launchfit/model/request.hpp>
#include <launchfit/planner/kernel_fit.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The block that split work stands for. In CUDA, a block of 1 stands for the required one.
inline dims original_block(const kernel_fit& fit, const launch_request& request) {
  const dims required = fit.kernel.required_block;
  return required.x != 0 && request.original == dims{} ? required : request.original;
}

/// None in a cluster or with shared memory, since splitting would change which threads share them.
inline axes splitting_axes(const kernel_fit& fit, const launch_request& request) {
  const dims cluster = request.modes.has_cluster() ? request.modes.cluster : fit.kernel.cluster;
  return cluster.count() > 1 || request.shared_bytes != 0 ? axes() : request.split_axes;
}

/// Whether `block` tiles `original` and leaves every warp its threads. Warps are cut from a block
/// with x fastest, so the first axis that shrinks must end where a warp does.
LAUNCHFIT_NOINLINE inline bool splits(dims original, axes along, dims block) {
  const unsigned before[] = {original.x, original.y, original.z};
  const unsigned after[] = {block.x, block.y, block.z};
  unsigned threads = 1;
  bool warps_are_whole = false;
  for (int axis = 0; axis < 3; ++axis) {
    threads *= after[axis];
    warps_are_whole = warps_are_whole || threads % warp_size == 0;
    if (after[axis] == before[axis]) continue;
    if (!along.has(axis) || !warps_are_whole || before[axis] % after[axis] != 0) return false;
  }
  return true;
}

/// The axes of the block that are not the planner's to choose, and 0 on those that are.
inline extents fixed_axes(const kernel_fit& fit, const launch_request& request) {
  const bool is_required = fit.kernel.required_block.x != 0;
  const bool stays_whole = request.kind == work_kind::split && splitting_axes(fit, request).empty();
  if (!is_required && !stays_whole) return request.block;

  extents block = is_required ? fit.kernel.required_block : request.original;
  if (is_required && same(request.block, extents())) return block;
  for (int axis = 0; axis < 3; ++axis) {
    if (request.is_pinned[axis]) block.on(axis) = request.block[axis];
  }
  return block;
}

inline bool is_whole(const extents& fixed) { return fixed.x != 0 && fixed.y != 0 && fixed.z != 0; }

/// The threads that the fixed axes make by themselves.
inline std::int64_t fixed_threads(const extents& fixed) {
  const auto size = [](std::int64_t threads) { return larger<std::int64_t>(threads, 1); };
  return saturating_multiply(saturating_multiply(size(fixed.x), size(fixed.y)), size(fixed.z));
}

/// Whether the planner may choose this block. Warp shuffles need a full warp, so it goes below one
/// only when the launch bounds or max_block() leave no room for it.
inline bool permits(const kernel_fit& fit, const launch_request& request, const extents& fixed,
                    const extents& block) {
  if (is_whole(fixed)) return same(block, fixed);
  for (int axis = 0; axis < 3; ++axis) {
    if (block[axis] < 1 || block[axis] > max_block_threads_on(axis)) return false;
    if (fixed[axis] != 0 && block[axis] != fixed[axis]) return false;
  }
  const std::int64_t threads = block.x * block.y * block.z;
  const auto most = smaller<std::int64_t>(request.max_threads, max_threads_per_block);
  if (threads < request.min_threads || threads > most) return false;
  if (request.kind == work_kind::split)
    return splits(request.original, request.split_axes, narrow(block));

  if (threads < warp_size) {
    std::int64_t full_warp = fixed_threads(fixed);
    while (full_warp < warp_size) full_warp *= 2;
    if (full_warp <= smaller<std::int64_t>(fit.kernel.max_threads, most)) return false;
  }
  const auto chosen = [&](int axis) {
    return fixed[axis] != 0 ? 1 : static_cast<int>(block[axis]);
  };
  return is_power_of_two(chosen(0) * chosen(1) * chosen(2)) ||
         (request.any_warp_multiple && threads % warp_size == 0);
}

/// Calls `visit(block)` for every block that the planner may choose.
template <class Visit>
LAUNCHFIT_COLD void for_each_permitted_block(const kernel_fit& fit, const launch_request& request,
                                             Visit visit) {
  const extents fixed = fixed_axes(fit, request);
  if (is_whole(fixed)) {
    visit(fixed);
    return;
  }
  const bool is_split = request.kind == work_kind::split;
  const auto first = [&](int axis) { return larger<std::int64_t>(fixed[axis], 1); };
  // Skips only what `permits` would refuse.
  const auto after = [&](int axis, std::int64_t size) -> std::int64_t {
    const std::int64_t original = extents(request.original)[axis];
    if (fixed[axis] != 0 || (is_split && size >= original)) return max_threads_per_block + 1;
    if (is_split && axis == 0) return smaller(original, (size / warp_size + 1) * warp_size);
    return is_split || request.any_warp_multiple ? size + 1 : size * 2;
  };

  constexpr int most = max_threads_per_block;
  for (std::int64_t x = first(0); x <= most; x = after(0, x)) {
    for (std::int64_t y = first(1); y <= most / x; y = after(1, y)) {
      for (std::int64_t z = first(2); z <= most / (x * y); z = after(2, z)) {
        if (permits(fit, request, fixed, {x, y, z})) visit(extents{x, y, z});
      }
    }
  }
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
