// Which of the legal shapes is likely to be fastest. docs/performance.md has the evidence.
#pragma once

#include <cstdint>
#include <launchfit/model/rules.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Lays out `threads`, a power of two, over the axes of 2-D or 3-D work. A warp takes a run of x,
/// which is the contiguous axis in most kernels, and further warps take the rows below it, which
/// share its neighbours. No axis gets many more threads than it has items.
inline extents arrange_block(const request& work, int threads) {
  const bool pinned = work.block.x != 0;
  int x = static_cast<int>(smaller<std::int64_t>(work.block.x, most_threads_per_block + 1));
  if (!pinned) x = ceil_power_of_two(work.size.x, smaller(threads, warp_size));
  int spare = pinned ? floor_power_of_two(threads / x) : threads >> log2_of(x);
  const int y = ceil_power_of_two(work.size.y, spare);
  spare >>= log2_of(y);
  const int z = ceil_power_of_two(work.size.z, smaller(spare, most_block_threads_on(2)));
  spare >>= log2_of(z);
  return pinned ? extents{work.block.x, y * spare, z} : extents{x * spare, y, z};
}

inline extents block_of(const request& work, int threads) {
  return work.flat() ? extents(threads) : arrange_block(work, threads);
}

inline int resident_threads(const kernel_fit& fit, const request& work, int threads) {
  const dims block = work.shared_for ? narrow(block_of(work, threads)) : narrow(threads);
  return threads * fit.resident_blocks(threads, dynamic_shared_bytes(work, block));
}

/// Whether blocks of this size would leave some SMs without one.
inline bool leaves_sms_idle(const kernel_fit& fit, const request& work, int threads) {
  const double size = static_cast<double>(work.size.x) * static_cast<double>(work.size.y) *
                      static_cast<double>(work.size.z);
  return size < static_cast<double>(fit.gpu.sm_count) * (work.counts_items_on(0) ? threads : 1);
}

inline extents preferred_block(const kernel_fit& fit, const request& work) {
  const int most = floor_power_of_two(
      static_cast<int>(smaller<std::int64_t>(work.max_threads, fit.max_threads)));
  const int fewest = ceil_power_of_two(larger<std::int64_t>(work.min_threads, warp_size), most);

  // Start moderate. Smaller blocks cost more to schedule; larger ones hold their resources until
  // their slowest warp ends, which matters more the fewer of them an SM has room for.
  int threads = larger(fewest, smaller(most, fit.kernel.registers > 64 ? 128 : 256));

  // Shared memory can make another size hold far more threads.
  if (work.has_dynamic_shared() || fit.kernel.static_shared != 0) {
    int resident = resident_threads(fit, work, threads);
    while (threads < most && 2 * resident_threads(fit, work, 2 * threads) > 3 * resident) {
      threads *= 2;
      resident = resident_threads(fit, work, threads);
    }
    while (threads > fewest &&
           (resident == 0 || 4 * resident_threads(fit, work, threads / 2) > 5 * resident)) {
      threads /= 2;
      resident = resident_threads(fit, work, threads);
    }
  }

  // A small problem should reach every SM.
  if (work.kind == work_kind::blocks) {
    while (threads < most && work.size.x < fit.gpu.sm_count * 512 / threads) threads *= 2;
  } else {
    while (threads > larger(fewest, 64) && leaves_sms_idle(fit, work, threads)) threads /= 2;
  }
  return block_of(work, threads);
}

/// Shrinks a grid that has a thread for every item.
inline void trim_strided_grid(const request& work, std::int64_t wave, extents& grid) {
  const std::int64_t whole = grid.x * grid.y * grid.z;
  if (whole <= wave) return;
  const std::int64_t waves = smaller<std::int64_t>(larger<std::int64_t>(whole / wave / 16, 1), 8);
  std::int64_t budget = waves * wave;
  if (work.rank == 1) {
    grid.x = smaller(grid.x, ceil_div(budget, grid.y * grid.z));
    return;
  }
  grid.x = smaller(grid.x, budget);
  budget /= grid.x;
  grid.y = smaller(grid.y, budget);
  grid.z = smaller(grid.z, budget / grid.y);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
