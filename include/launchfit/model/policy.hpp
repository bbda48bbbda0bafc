// Which of the legal shapes is likely to be fastest. docs/performance.md has the evidence.
#pragma once

#include <cstdint>
#include <launchfit/model/rules.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

inline bool uses_shared(const kernel_fit& fit, const request& work) {
  return fit.kernel.static_shared != 0 || work.shared_bytes != 0 || work.shared_grows_with_block();
}

/// The threads along x, which is the contiguous axis in most kernels. Half a warp still fills its
/// memory sectors, and a squarer warp gains where accesses or branches also follow y. Loops along x
/// and tiles in shared memory want a whole warp in each row.
inline int preferred_width(const kernel_fit& fit, const request& work) {
  return work.kind == work_kind::cover && !uses_shared(fit, work) ? warp_size / 2 : warp_size;
}

/// Lays out `threads`, a power of two, over the axes of 2-D or 3-D work: `width` of them along x,
/// and the rest on the rows below. No axis gets many more threads than it has items.
inline extents arrange_block(const request& work, int threads, int width) {
  const bool pinned = work.block.x != 0;
  int x = static_cast<int>(smaller<std::int64_t>(work.block.x, most_threads_per_block + 1));
  if (!pinned) x = ceil_power_of_two(work.size.x, smaller(threads, width));
  int spare = pinned ? floor_power_of_two(threads / x) : threads >> log2_of(x);
  const int y = ceil_power_of_two(work.size.y, spare);
  spare >>= log2_of(y);
  const int z = ceil_power_of_two(work.size.z, smaller(spare, most_block_threads_on(2)));
  spare >>= log2_of(z);
  return pinned ? extents{work.block.x, y * spare, z} : extents{x * spare, y, z};
}

inline extents block_of(const kernel_fit& fit, const request& work, int threads) {
  return work.flat() ? extents(threads) : arrange_block(work, threads, preferred_width(fit, work));
}

/// The threads that an SM holds in blocks of this size.
inline int resident_threads(const kernel_fit& fit, const request& work, int threads) {
  const dims block = work.shared_for ? narrow(block_of(fit, work, threads)) : narrow(threads);
  return threads * fit.resident_blocks(threads, dynamic_shared_bytes(work, block));
}

/// Shared memory that grows with the block can leave room for far more threads in smaller blocks.
inline int shrink_for_shared(const kernel_fit& fit, const request& work, int threads, int fewest) {
  int resident = resident_threads(fit, work, threads);
  while (threads > fewest && resident < fit.gpu.max_threads_per_sm / 2) {
    const int in_halves = resident_threads(fit, work, threads / 2);
    if (resident != 0 && 4 * in_halves <= 5 * resident) break;
    threads /= 2;
    resident = in_halves;
  }
  return threads;
}

/// The product of the work's extents, with each capped at more than any GPU has threads.
inline std::int64_t capped_volume(const request& work) {
  constexpr std::int64_t plenty = std::int64_t{1} << 20;
  return smaller(work.size.x, plenty) * smaller(work.size.y, plenty) * smaller(work.size.z, plenty);
}

inline extents preferred_block(const kernel_fit& fit, const request& work) {
  const int most = floor_power_of_two(
      static_cast<int>(smaller<std::int64_t>(work.max_threads, fit.max_threads)));
  const int fewest = ceil_power_of_two(larger<std::int64_t>(work.min_threads, warp_size), most);

  // 1. Start moderate. Small blocks cost more to schedule, which shows in the lightest kernels.
  //    Large ones hold their resources until their slowest warp ends, which shows in heavy ones.
  const bool light = fit.kernel.registers <= 16 && work.rank == 1 && work.counts_items_on(0);
  int threads = larger(fewest, smaller(most, light ? 512 : fit.kernel.registers > 64 ? 128 : 256));

  // 2. Reach most SMs: with smaller blocks if there are few items, and with larger ones if the
  //    grid is fixed and small. A fixed grid that is large usually has little work in each block,
  //    so it takes smaller ones, as long as they fill the GPU three times over.
  const std::int64_t volume = capped_volume(work);
  const std::int64_t sms = fit.gpu.sm_count;
  if (work.kind == work_kind::blocks) {
    while (threads < most && volume < sms * 512 && volume * threads < sms * 256) threads *= 2;
    const std::int64_t thrice_full = 3 * sms * fit.gpu.max_threads_per_sm;
    while (threads > larger(fewest, 64) && volume >= thrice_full / (threads / 2)) threads /= 2;
  } else {
    while (threads > larger(fewest, 64) && 2 * volume < sms * threads) threads /= 2;
  }

  // 3. Shared memory of a fixed size is held, and usually filled, once per block. More threads
  //    share that cost.
  const std::int64_t fixed_bytes = saturating_add(fit.kernel.static_shared, work.shared_bytes);
  while (threads < most && fixed_bytes > 32 * threads) threads *= 2;

  if (work.shared_grows_with_block()) threads = shrink_for_shared(fit, work, threads, fewest);
  return block_of(fit, work, threads);
}

/// Shrinks a strided grid to at most `budget` blocks, as far as the work's own axes allow.
inline void shrink_strided_grid(const request& work, std::int64_t budget, extents& grid) {
  if (work.rank == 1) {
    const std::int64_t layers = grid.y * grid.z;
    grid.x = smaller(grid.x, layers == 1 ? budget : ceil_div(budget, layers));
    return;
  }
  // A few turns of the inner loop share its set-up, so x gives way first.
  const std::int64_t across = larger(ceil_div<std::int64_t>(grid.x, 4), budget / (grid.y * grid.z));
  grid.x = smaller(grid.x, smaller(across, budget));
  budget /= grid.x;
  grid.y = smaller(grid.y, budget);
  grid.z = smaller(grid.z, budget / grid.y);
}

/// 4. Shrinks a grid that has a thread for every item. Several waves even out slow blocks, as long
/// as each thread keeps enough items to pay for its start: more of them in a light kernel. A kernel
/// with shared memory usually pays once per block, for set-up or a final atomic, so it gets at most
/// one wave, and less if it has few items.
inline void trim_strided_grid(const kernel_fit& fit, const request& work, std::int64_t wave,
                              extents& grid) {
  const bool shares = uses_shared(fit, work);
  const std::int64_t whole = grid.x * grid.y * grid.z;
  const std::int64_t most = shares ? wave : 32 * wave;
  const std::int64_t items_per_thread = shares ? 8 : fit.kernel.registers <= 32 ? 16 : 4;
  std::int64_t budget = shares ? (wave + 3) / 4 : wave;
  if (whole <= budget) return;
  while (budget < most && 2 * budget * items_per_thread <= whole) budget *= 2;
  shrink_strided_grid(work, smaller(budget, most), grid);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
