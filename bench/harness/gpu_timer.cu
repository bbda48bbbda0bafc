#include <launchfit/launchfit.hpp>

#include "bench/harness/gpu_timer.hpp"
#include "support/device_buffer.hpp"

namespace bench {
namespace {

/// Several times what the host needs to queue one call.
constexpr long long cycles_per_call = 40000;

__global__ void spin(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

}  // namespace

gpu_timer::gpu_timer() {
  support::check(cudaEventCreate(&start_));
  support::check(cudaEventCreate(&stop_));
}

gpu_timer::~gpu_timer() {
  (void)cudaEventDestroy(start_);
  (void)cudaEventDestroy(stop_);
}

double gpu_timer::seconds(const std::function<void()>& enqueue, int calls) const {
  launchfit::launch(spin, launchfit::exact(1, 1), nullptr, cycles_per_call * (calls + 3));
  support::check(cudaEventRecord(start_));
  for (int call = 0; call < calls; ++call) enqueue();
  support::check(cudaEventRecord(stop_));
  support::check(cudaEventSynchronize(stop_));
  float milliseconds = 0;
  support::check(cudaEventElapsedTime(&milliseconds, start_, stop_));
  return 1e-3 * milliseconds / calls;
}

}  // namespace bench
