// Times one workload in every shape that its work permits, and in each policy's shape.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "bench/suites/policies/workload.hpp"

namespace bench {

struct timed_shape {
  launchfit::dims grid;
  launchfit::dims block;
  std::size_t shared_bytes = 0;
  double seconds = 0;  ///< 0 if the driver rejected the launch.
};

struct sweep_result {
  std::vector<timed_shape> shapes;
  timed_shape best;
  /// Those of `policy_names`; "unhinted" for `blocks` work, and "original" for a split.
  std::map<std::string, timed_shape> policies;
  double learning_cost = 0;
  bool is_strided = false;
};

inline std::vector<std::string> policy_names() {
  return {"launchfit", "learnt",    "tuned",      "fixed_1024",
          "fixed_512", "fixed_256", "capped_256", "occupancy_api"};
}

sweep_result sweep(const workload& load, const problem& data);

}  // namespace bench
