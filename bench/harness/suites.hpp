// Each suite registers its benchmarks once main has found a GPU.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

#include "bench/harness/settings.hpp"

namespace bench {

using measurement = std::function<void(benchmark::State&)>;

/// If `run` throws, its row holds the error, the others go on, and the run counts as failed.
benchmark::internal::Benchmark* add_case(const std::string& name, const measurement& run);

/// For a case that repeats its work and takes the median by itself, or sums up other cases.
void add_single_run(const std::string& name, const measurement& run);

int registered_cases();
int failed_cases();

/// Throws unless `got` is within `allowed` of `expected`. A wrong kernel is not timed.
void check_result(const std::string& what, double got, double expected, double allowed);

/// What one case may allocate. A board's memory is also its system's.
std::size_t memory_budget_bytes();

/// For a case that no reduction fits into that. It does not count as failed.
inline void skip_for_memory(benchmark::State& state) {
  state.SkipWithError("too little GPU memory");
}

void register_launch_cost(const settings& given);
void register_policies(const settings& given);
void register_upsample(const settings& given);
void register_gemm(const settings& given);
void register_gemm_error();
void register_gemm_mma(const settings& given);
void register_reductions(const settings& given);
void register_mapped_memory(const settings& given);

}  // namespace bench
