// Each suite registers its benchmarks once main has found a GPU.
#pragma once

#include <benchmark/benchmark.h>

#include <string>

namespace bench {

/// For a benchmark that repeats its work and takes the median by itself.
template <class Run>
void add_single_run(const std::string& name, const Run& run) {
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMicrosecond);
}

void register_launch_cost();
void register_upsample();

/// If `sweep_file` is not empty, every timed shape is written there as CSV.
void register_policies(const std::string& sweep_file);

}  // namespace bench
