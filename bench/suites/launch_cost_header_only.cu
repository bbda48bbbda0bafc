#undef LAUNCHFIT_COMPILED

#include <launchfit/launchfit.hpp>

#include "bench/suites/launch_cost.hpp"

double bench::header_only_nanoseconds(const item_counts& counts,
                                      void (*kernel)(const float*, float*, int),
                                      cudaStream_t stream) {
  return counts.nanoseconds_per_call(launches_per_batch, [&](int n) {
    launchfit::launch(kernel, launchfit::cover(n), stream, nullptr, nullptr, 0);
  });
}
