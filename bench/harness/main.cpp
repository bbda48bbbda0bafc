#include <benchmark/benchmark.h>

#include <algorithm>
#include <exception>
#include <iostream>
#include <launchfit/launchfit.hpp>
#include <string>

#include "bench/harness/emulation.hpp"
#include "bench/harness/memory_floor.hpp"
#include "bench/harness/progress.hpp"
#include "bench/harness/result_file.hpp"
#include "bench/harness/suites.hpp"
#include "support/device_buffer.hpp"
#include "support/temporary_file.hpp"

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

bench::settings take_settings(int& argc, char** argv) {
  bench::settings given;
  given.out = take_flag("out", argc, argv);
  given.emulate = take_flag("emulate", argc, argv);
  given.commit = take_flag("commit", argc, argv);
  given.sweep_file = take_flag("sweep_file", argc, argv);
  given.is_long = take_flag("long", argc, argv) == "true";
  given.is_tuned = take_flag("tuned", argc, argv) == "true";
  return given;
}

/// The library's variables would change what is measured without the result saying so.
void set_environment(const bench::settings& given) {
  for (const char* name :
       {"LAUNCHFIT_LOG", "LAUNCHFIT_CHECK", "LAUNCHFIT_LEARN", "LAUNCHFIT_TUNING_FILE"})
    unsetenv(name);
  setenv("LAUNCHFIT_EMULATE", given.emulate.c_str(), 1);
  if (given.is_tuned) {
    static const support::temporary_file tuning_file;
    setenv("LAUNCHFIT_TUNING_FILE", tuning_file.path().c_str(), 1);
  }
}

void register_suites(const bench::settings& given) {
  // Emulation has no bearing on the host's speed, or on where the memory is.
  if (!bench::is_emulated()) bench::register_launch_cost(given);
  bench::register_policies(given);
  bench::register_upsample(given);
  bench::register_gemm(given);
  bench::register_gemm_error();
  bench::register_gemm_mma(given);
  bench::register_reductions(given);
  if (!bench::is_emulated()) bench::register_mapped_memory(given);
}

int run(int argc, char** argv) {
  const bench::settings given = take_settings(argc, argv);
  const bool filtered = std::any_of(argv + 1, argv + argc, [](const std::string& argument) {
    return argument.find("--benchmark_filter") == 0;
  });
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  if (!given.emulate.empty()) launchfit::throw_if_failed(launchfit::try_profile(given.emulate));
  if (!given.out.empty()) bench::check_writable(given.out);
  const std::string missing = support::why_no_gpu();
  if (!missing.empty()) throw std::runtime_error("The benchmarks need a GPU: " + missing + ".");

  set_environment(given);
  std::cout << launchfit::device().name << '\n';
  const int confined_sms = bench::is_emulated() ? bench::confine_to_emulated_sms() : 0;
  if (confined_sms != 0) std::cout << "Confined to " << confined_sms << " SMs\n";
  const bench::result_file results(given, confined_sms);
  std::cout << "Copy rate: " << bench::memory_floor::shared().bytes_per_second() / 1e9 << " GB/s\n";
  register_suites(given);
  bench::progress_reporter progress(filtered ? 0 : bench::registered_cases(), bench::is_emulated());
  if (benchmark::RunSpecifiedBenchmarks(&progress) == 0) return 2;

  if (!given.out.empty() && !progress.json().empty()) {
    results.write(progress.json());
    std::cout << "Wrote " << given.out
              << ". scripts/report makes a page of one or more such files.\n";
  }
  if (bench::failed_cases() == 0) return 0;
  std::cerr << bench::failed_cases() << " cases failed; their rows say why.\n";
  return 1;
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
