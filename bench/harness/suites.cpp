#include "bench/harness/suites.hpp"

#include <atomic>
#include <cmath>
#include <sstream>

#include "support/device_buffer.hpp"

namespace bench {
namespace {

int registered = 0;
std::atomic<int> failed{0};

}  // namespace

benchmark::internal::Benchmark* add_case(const std::string& name, const measurement& run) {
  ++registered;
  const auto guarded = [run](benchmark::State& state) {
    try {
      run(state);
    } catch (const std::exception& failure) {
      ++failed;
      state.SkipWithError(failure.what());
      (void)cudaGetLastError();
      while (state.KeepRunning()) {  // The library insists that the loop end.
      }
    }
  };
  return benchmark::RegisterBenchmark(name.c_str(), guarded)->UseManualTime();
}

void add_single_run(const std::string& name, const measurement& run) {
  const auto once = [run](benchmark::State& state) {
    while (state.KeepRunning()) run(state);
  };
  add_case(name, once)->Iterations(1)->Unit(benchmark::kMicrosecond);
}

int registered_cases() { return registered; }
int failed_cases() { return failed; }

void check_result(const std::string& what, double got, double expected, double allowed) {
  if (std::abs(got - expected) <= allowed) return;
  std::ostringstream message;
  message << "wrong result: " << what << " is " << got << ", not " << expected;
  throw std::runtime_error(message.str());
}

std::size_t memory_budget_bytes() { return support::free_device_bytes() / 2; }

}  // namespace bench
