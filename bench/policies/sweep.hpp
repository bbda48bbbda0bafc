// Times one workload in every shape that its work permits, and in each policy's shape.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "bench/policies/workload.hpp"

namespace bench {

struct timed_shape {
  launchfit::dims grid;
  launchfit::dims block;
  std::size_t shared_bytes = 0;
  double seconds = 0;  ///< 0 if the driver rejected the launch.
};

struct policy_result {
  std::string policy;
  timed_shape shape;
};

struct sweep_result {
  std::vector<timed_shape> shapes;
  timed_shape best;
  std::vector<policy_result> policies;  ///< launchfit's comes first.
};

/// The names in `sweep_result::policies`, in their order.
inline std::vector<std::string> policy_names() {
  return {"launchfit", "tuned", "fixed_1024", "fixed_512", "fixed_256", "occupancy_api"};
}

sweep_result sweep(const workload& load, const problem& data);

}  // namespace bench
