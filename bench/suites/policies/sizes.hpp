// The sizes at which the policy suite runs a kernel on this GPU.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "bench/harness/suites.hpp"
#include "bench/suites/policies/workload.hpp"

namespace bench {

inline bool fits_in_memory(launchfit::dims size) {
  return 8 * sizeof(float) * static_cast<std::size_t>(size.count()) <= memory_budget_bytes();
}

/// The four largest that suit this GPU: from about a block per SM to far beyond its L2 cache.
inline std::vector<launchfit::dims> image_sizes(bool is_long) {
  const std::int64_t max_items =
      std::int64_t{is_long ? 17000000 : 1100000} * launchfit::device().sm_count;
  std::vector<launchfit::dims> sizes;
  for (const launchfit::dims size :
       {launchfit::dims{7680, 4320}, {1920, 1080}, {640, 480}, {160, 120}, {40, 30}}) {
    if (sizes.size() < 4 && size.count() <= max_items && fits_in_memory(size))
      sizes.insert(sizes.begin(), size);
  }
  return sizes;
}

/// Squares with so many items for each thread that the GPU can hold.
inline std::vector<launchfit::dims> wave_sizes() {
  const launchfit::device_limits& gpu = launchfit::device();
  std::vector<launchfit::dims> sizes;
  for (const double waves : {1.15, 4.5, 20.0, 90.0}) {
    const auto side =
        static_cast<unsigned>(std::sqrt(waves * gpu.sm_count * gpu.max_threads_per_sm));
    if (fits_in_memory({side, side})) sizes.push_back({side, side});
  }
  return sizes;
}

/// From a few long rows to many short ones. On 132 SMs, there are 192 and 512 rows of 25,000.
inline std::vector<launchfit::dims> row_sizes() {
  struct rows_of {
    unsigned items;
    double for_each_sm;
  };
  std::vector<launchfit::dims> sizes;
  for (const rows_of each : {rows_of{4096, 0.5},
                             {25000, 1.455},
                             {25000, 3.88},
                             {1000, 3},
                             {3000, 12},
                             {1000, 60},
                             {200, 100}}) {
    const auto rows =
        static_cast<unsigned>(std::lround(each.for_each_sm * launchfit::device().sm_count));
    if (fits_in_memory({each.items, rows})) sizes.push_back({each.items, rows});
  }
  return sizes;
}

inline std::vector<launchfit::dims> sizes_of(size_family family, bool is_long) {
  if (family == size_family::images) return image_sizes(is_long);
  return family == size_family::waves ? wave_sizes() : row_sizes();
}

}  // namespace bench
