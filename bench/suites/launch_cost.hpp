// What the two forms of the launch benchmark share.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <random>
#include <vector>

#include "bench/harness/wall_clock.hpp"

namespace bench {

constexpr int launches_per_batch = 32;
constexpr int plans_per_batch = 512;
constexpr int usual_count = 100000;

/// The item count of each call: always the same, or never the same twice running.
class item_counts {
 public:
  explicit item_counts(bool changing) : counts_(plans_per_batch, usual_count) {
    std::mt19937 random(1);
    std::uniform_int_distribution<int> any(1, 200000);
    if (changing) std::generate(counts_.begin(), counts_.end(), [&] { return any(random); });
  }

  template <class Call>
  double nanoseconds_per_call(int calls, Call call) const {
    return 1e9 / calls * wall_seconds([&] {
             for (int i = 0; i < calls; ++i) call(counts_[static_cast<std::size_t>(i)]);
           });
  }

 private:
  std::vector<int> counts_;
};

/// Times a batch of launches in a file that does not define LAUNCHFIT_COMPILED.
double header_only_nanoseconds(const item_counts& counts, void (*kernel)(const float*, float*, int),
                               cudaStream_t stream);

}  // namespace bench
