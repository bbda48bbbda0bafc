#include <benchmark/benchmark.h>

#include <exception>
#include <iostream>
#include <launchfit/launchfit.hpp>
#include <string>

#include "bench/suites.hpp"
#include "support/device_buffer.hpp"

namespace {

/// Removes `--name=value` from the arguments, and returns the value.
std::string take_flag(const std::string& name, int& argc, char** argv) {
  const std::string prefix = "--" + name + "=";
  std::string value;
  int kept = 1;
  for (int i = 1; i < argc; ++i) {
    const std::string argument = argv[i];
    if (argument.compare(0, prefix.size(), prefix) == 0) {
      value = argument.substr(prefix.size());
    } else {
      argv[kept++] = argv[i];
    }
  }
  argc = kept;
  return value;
}

int run(int argc, char** argv) {
  const std::string sweep_file = take_flag("sweep_file", argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  const std::string missing = support::why_no_gpu();
  if (!missing.empty()) {
    std::cerr << "The benchmarks need a GPU: " << missing << ".\n";
    return 1;
  }
  benchmark::AddCustomContext("gpu", launchfit::device().name);
  bench::register_launch_cost();
  bench::register_policies(sweep_file);
  bench::register_upsample();
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
  }
}
