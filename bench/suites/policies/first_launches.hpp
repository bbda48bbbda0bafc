// What LAUNCHFIT_LEARN makes of a case's first 100 launches, and what that costs.
#pragma once

#include <vector>

#include "bench/harness/learning.hpp"
#include "bench/harness/statistics.hpp"
#include "bench/harness/wall_clock.hpp"
#include "bench/suites/policies/workload.hpp"
#include "support/device_buffer.hpp"

namespace bench {

struct first_launches {
  launchfit::launch_plan plan;  ///< Of the launch after them.
  double cost;                  ///< Their time over that of as many without learning.
};

/// The program waits for the GPU after every fifth launch, as one that works frame by frame does.
inline first_launches learn(launchfit::kernel_handle kernel, const launchfit::work& work,
                            problem data) {
  const auto hundred_launches = [&](const char* name, bool learns) {
    void* arguments[] = {&data};
    set_learning(kernel.address(), learns);
    return wall_seconds([&] {
      for (int launch = 1; launch <= 100; ++launch) {
        launchfit::launch(kernel, work.named(name), nullptr, arguments);
        if (launch % 5 == 0) support::check(cudaStreamSynchronize(nullptr));
      }
    });
  };

  // Each name learns afresh. Short cases repeat, since one pause of the host would set their cost.
  std::vector<double> costs;
  for (const char* name : {"first", "second", "third", "fourth", "fifth"}) {
    const double without = hundred_launches(name, false);
    costs.push_back(hundred_launches(name, true) / without);
    if (without > 0.01) break;
  }
  const launchfit::launch_plan plan = launchfit::plan(kernel, work.named("first"));
  set_learning(kernel.address(), false);
  return {plan, median(costs)};
}

}  // namespace bench
