// Contenders that take turns on the GPU, so that a change of clock speed touches them all alike.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "bench/harness/gpu_timer.hpp"

namespace bench {

struct contender {
  std::string counter;
  std::function<void()> run;
  std::vector<double> seconds;  ///< For one run, in each round.
};

/// In each round, each runs back to back for about 2 ms, and at most 21 times.
inline void time_in_turns(std::vector<contender>& contenders, int rounds) {
  const gpu_timer timer;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < contenders.size(); ++turn) {
      contender& next = contenders[(turn + static_cast<std::size_t>(round)) % contenders.size()];
      const double once = next.seconds.empty() ? timer.seconds(next.run) : next.seconds.back();
      next.seconds.push_back(
          timer.seconds(next.run, 1 + static_cast<int>(2e-3 / std::max(once, 1e-4))));
    }
  }
}

}  // namespace bench
