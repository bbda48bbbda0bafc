// Which of the legal shapes is likely to be fastest. docs/performance.md has the evidence.
#pragma once

#include <cstdint>
#include <launchfit/planner/rules.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

inline bool uses_shared(const kernel_fit& fit, const launch_request& request) {
  return fit.kernel.static_shared != 0 || request.shared_bytes != 0 ||
         request.shared_grows_with_block();
}

/// The threads along x, which is the contiguous axis in most kernels. Half a warp still fills its
/// memory sectors, and a squarer warp gains where accesses or branches also follow y. Loops along x
/// and tiles in shared memory want a whole warp in each row.
inline int preferred_width(const kernel_fit& fit, const launch_request& request) {
  return request.kind == work_kind::cover && !uses_shared(fit, request) ? warp_size / 2 : warp_size;
}

/// Lays out about `threads`, a power of two, over the block's free axes: `width` of them along x,
/// and the rest on the rows below. No axis gets many more threads than it has items.
inline extents arrange_block(const launch_request& request, int threads, int width) {
  const extents& fixed = request.block;
  const auto taken = static_cast<int>(fixed_threads(fixed));
  int spare = taken == 1 ? threads : floor_power_of_two(threads / taken);
  const auto take = [&](int axis, int most) -> std::int64_t {
    if (fixed[axis] != 0) return fixed[axis];
    const int size = ceil_power_of_two(request.size[axis], smaller(spare, most));
    spare >>= log2_of(size);
    return size;
  };
  const std::int64_t x = take(0, width);
  const std::int64_t y = take(1, max_block_threads_on(1));
  const std::int64_t z = take(2, max_block_threads_on(2));
  if (fixed.x == 0) return {x * spare, y, z};
  if (fixed.y == 0) return {x, y * spare, z};
  return {x, y, smaller<std::int64_t>(z * spare, max_block_threads_on(2))};
}

/// Halves a split's block until it has at most `threads`, or until a warp would be cut. The outer
/// axes go first, so that rows stay long.
inline extents halve_block(const launch_request& request, int threads) {
  extents block = request.original;
  for (int axis = 0; axis < 3; ++axis) {
    if (request.block[axis] != 0) block.on(axis) = request.block[axis];
  }
  const auto halve = [&](std::int64_t& size, std::int64_t threads_below) {
    while (fixed_threads(block) > threads && size % 2 == 0 &&
           threads_below * (size / 2) % warp_size == 0)
      size /= 2;
  };
  if (request.block.z == 0) halve(block.z, block.x * block.y % warp_size);
  if (request.block.y == 0) halve(block.y, block.x);
  if (request.block.x == 0) halve(block.x, 1);
  return block;
}

inline extents block_of(const kernel_fit& fit, const launch_request& request, int threads) {
  if (request.kind == work_kind::split) return halve_block(request, threads);
  if (request.flat() && request.block.y == 1 && request.block.z == 1) return threads;
  return arrange_block(request, threads, preferred_width(fit, request));
}

/// The threads that an SM holds in blocks of this size.
LAUNCHFIT_NOINLINE inline int resident_threads(const kernel_fit& fit, const launch_request& request,
                                               int threads) {
  const dims block = request.shared_for ? narrow(block_of(fit, request, threads)) : narrow(threads);
  return threads * fit.resident_blocks(threads, dynamic_shared_bytes(request, block));
}

/// Shared memory that grows with the block can leave room for far more threads in smaller blocks.
LAUNCHFIT_NOINLINE inline int shrink_for_shared(const kernel_fit& fit,
                                                const launch_request& request, int threads,
                                                int fewest) {
  int resident = resident_threads(fit, request, threads);
  while (threads > fewest && resident < fit.gpu.max_threads_per_sm / 2) {
    const int in_halves = resident_threads(fit, request, threads / 2);
    if (resident != 0 && 4 * in_halves <= 5 * resident) break;
    threads /= 2;
    resident = in_halves;
  }
  return threads;
}

/// The product of the work's extents, with each capped at more than any GPU has threads. For a
/// split, those are its threads.
inline std::int64_t capped_volume(const launch_request& request) {
  constexpr std::int64_t plenty = std::int64_t{1} << 20;
  const auto capped = [&](int axis) {
    const std::int64_t size = smaller(request.size[axis], plenty);
    return smaller(size * extents(request.original)[axis], plenty);
  };
  return capped(0) * capped(1) * capped(2);
}

inline std::int64_t threads_to_fill(const device_limits& gpu) {
  return std::int64_t{gpu.sm_count} * gpu.max_threads_per_sm;
}

/// The powers of two between which the policy chooses.
struct thread_range {
  int fewest;
  int most;

  int clamp(int threads) const { return larger(fewest, smaller(most, threads)); }
};

/// Rule 1, for work that has a thread for each item: the more registers, the smaller the block. A
/// large block holds its resources until its slowest warp ends, which shows in heavy kernels. Small
/// ones show in the lightest, since a GPU starts blocks at a rate that does not grow with its SMs.
inline int threads_for_items(const kernel_fit& fit, const launch_request& request,
                             thread_range range) {
  const int registers = fit.kernel.registers;
  const bool is_split = request.kind == work_kind::split;
  const bool is_1d =
      is_split ? request.original.y == 1 && request.original.z == 1 : request.rank == 1;
  const bool is_light =
      registers <= 24 && is_1d && (fit.gpu.sm_count >= 64 || request.kind == work_kind::strided);
  // A tile, or anything else that a block shares, needs more threads than a heavy kernel would get.
  const bool is_heavy = registers > 64 && is_1d && !uses_shared(fit, request);
  int threads = range.clamp(is_light ? 512 : is_heavy ? 64 : registers <= 32 ? 256 : 128);

  // Few items go in smaller blocks, until half the SMs have one.
  const std::int64_t items = capped_volume(request);
  while (threads > larger(range.fewest, 64) && 2 * items < std::int64_t{fit.gpu.sm_count} * threads)
    threads /= 2;
  return threads;
}

/// Rule 2, for a fixed grid: enough threads for the block's items, and more while the GPU has room.
inline int threads_for_fixed_grid(const kernel_fit& fit, const launch_request& request,
                                  thread_range range) {
  const std::int64_t blocks = capped_volume(request);
  const std::int64_t items = request.items_per_block;
  const std::int64_t full = threads_to_fill(fit.gpu);
  if (items == 0) {
    // A block may have much to do, and then too few threads cost far more than too many.
    return range.clamp(4 * blocks < fit.gpu.sm_count ? 1024 : 256 * blocks < full ? 512 : 256);
  }
  // With shared memory a block usually ends in a reduction, to which each thread adds a cost.
  const int for_items = uses_shared(fit, request)
                            ? ceil_power_of_two(ceil_div<std::int64_t>(items, 12), 512)
                            : larger(ceil_power_of_two(ceil_div<std::int64_t>(items, 4), 512),
                                     ceil_power_of_two(items, 128));
  int threads = range.clamp(for_items);
  // Each thread must keep an item and a half, or four if some blocks would then have to wait.
  while (threads < range.most && blocks * threads < full &&
         items / (2 * blocks * threads <= full ? 3 : 8) >= threads)
    threads *= 2;
  return threads;
}

/// Rule 3: shared memory of a fixed size is held, and usually filled, once per block. More threads
/// share that cost, unless an SM then holds fewer of them.
inline int grow_for_shared(const kernel_fit& fit, const launch_request& request, int threads,
                           int most) {
  const std::int64_t fixed_bytes = saturating_add(fit.kernel.static_shared, request.shared_bytes);
  const auto resident = [&](int size) {
    return size * fit.resident_blocks(size, request.shared_bytes);
  };
  while (LAUNCHFIT_UNLIKELY(fixed_bytes > 32 * threads) && threads < most &&
         resident(2 * threads) >= resident(threads))
    threads *= 2;
  return threads;
}

inline extents preferred_block(const kernel_fit& fit, const launch_request& request) {
  // A launch that fits as it was written stays the very same launch.
  if (request.kind == work_kind::split &&
      fixed_threads(request.original) <=
          smaller<std::int64_t>(request.max_threads, fit.max_threads))
    return halve_block(request, max_threads_per_block);

  const int most = floor_power_of_two(
      static_cast<int>(smaller<std::int64_t>(request.max_threads, fit.max_threads)));
  const int fewest = ceil_power_of_two(larger<std::int64_t>(request.min_threads, warp_size), most);

  int threads = request.kind == work_kind::blocks
                    ? threads_for_fixed_grid(fit, request, {fewest, most})
                    : threads_for_items(fit, request, {fewest, most});
  threads = grow_for_shared(fit, request, threads, most);
  if (request.shared_grows_with_block()) threads = shrink_for_shared(fit, request, threads, fewest);
  return block_of(fit, request, threads);
}

/// Shrinks a strided grid to at most `budget` blocks, as far as the work's own axes allow.
inline void shrink_strided_grid(const launch_request& request, std::int64_t budget, extents& grid) {
  if (request.rank == 1) {
    const std::int64_t layers = grid.y * grid.z;
    grid.x = smaller(grid.x, layers == 1 ? budget : ceil_div(budget, layers));
    return;
  }
  // A batch in z is the caller's, and takes its share of the budget.
  if (request.rank == 2 && grid.z > 1) budget = ceil_div(budget, grid.z);
  // A few turns of the inner loop share its set-up, so x gives way first.
  const std::int64_t across = larger(ceil_div<std::int64_t>(grid.x, 4),
                                     budget / (grid.y * (request.rank == 3 ? grid.z : 1)));
  grid.x = smaller(grid.x, smaller(across, budget));
  budget /= grid.x;
  grid.y = smaller(grid.y, budget);
  if (request.rank == 3) grid.z = smaller(grid.z, budget / grid.y);
}

/// Rule 4: the blocks for strided work that has a thread per item in `whole` of them. More waves
/// even out slow blocks, and more items pay for a thread's start, so the two grow together. Nested
/// loops are dearer to start. A kernel with shared memory usually pays once per block, for set-up
/// or a final atomic, so it gets at most one wave, and less if it has few items.
inline std::int64_t preferred_blocks(const kernel_fit& fit, const launch_request& request,
                                     std::int64_t wave, std::int64_t whole) {
  if (uses_shared(fit, request)) {
    std::int64_t blocks = (wave + 3) / 4;
    while (blocks < wave && 2 * blocks * 8 <= whole) blocks *= 2;
    return smaller(blocks, wave);
  }
  const auto is_worth = [&](std::int64_t waves) {
    const std::int64_t items_per_thread = request.rank == 1 ? waves / 2 : 16;
    return waves * wave * items_per_thread <= whole;
  };
  std::int64_t waves = 1;
  while (waves < 16 && is_worth(2 * waves)) waves *= 2;
  return waves * wave;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
