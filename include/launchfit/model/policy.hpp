// Which of the legal shapes is likely to be fastest. docs/performance.md has the evidence.
#pragma once

#include <cstdint>
#include <launchfit/model/rules.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Lays out at most `threads` threads over the work's axes.
inline extents arrange_block(const request& work, int threads) {
  if (work.flat()) return threads;
  const int total = floor_power_of_two(threads);
  const int x = work.block.x != 0 ? static_cast<int>(smaller<std::int64_t>(work.block.x, 2048))
                                  : ceil_power_of_two(work.size.x, smaller(total, 32));
  int rest = floor_power_of_two(threads / x);
  const int y = ceil_power_of_two(work.size.y, rest);
  rest /= y;
  const int z = ceil_power_of_two(work.rank == 3 ? work.size.z : 1, smaller(rest, 64));
  rest /= z;
  return work.block.x != 0 ? extents{x, y * rest, z} : extents{x * rest, y, z};
}

inline extents preferred_block(const kernel_fit& fit, const request& work) {
  const int most = static_cast<int>(smaller<std::int64_t>(work.max_threads, fit.max_threads));
  return arrange_block(work, floor_power_of_two(smaller(most, 256)));
}

inline void trim_strided_grid(const request& work, std::int64_t wave, extents& grid) {
  (void)work;
  grid.x = smaller(grid.x, larger<std::int64_t>(1, 4 * wave / (grid.y * grid.z)));
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
