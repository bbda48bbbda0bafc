// Usage: launchfit run -- launch_loop BATCHES
//
// Times a launch that fits, through the preloaded library and straight to the driver. The two take
// turns in one process, since processes differ by more than they do. It prints the median
// nanoseconds of each, and its resident kilobytes after a tenth of the batches and at the end.
#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <vector>

#include "bench/harness/statistics.hpp"
#include "bench/harness/wall_clock.hpp"
#include "src/preload/cuda.hpp"

namespace {

using preload::handle;

/// Short enough for the driver's queue, so that the host never waits for the GPU.
constexpr int launches_per_batch = 500;
constexpr const char* empty_kernel =
    ".version 6.0\n.target sm_50\n.address_size 64\n.entry nothing() { ret; }";

/// As a program finds it.
void* watched(const char* name) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name); }

/// Through the C library's own dlsym, which comes after the preloaded one.
void* unwatched(const char* name) {
  void* const real = dlsym(dlopen("libdl.so.2", RTLD_NOW), "dlsym");
  return reinterpret_cast<decltype(&dlsym)>(real)(dlopen("libcuda.so.1", RTLD_NOW), name);
}

template <class... Arguments>
void require(void* function, Arguments... arguments) {
  const int result = reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  if (result != preload::CUDA_SUCCESS)
    throw std::runtime_error("The driver gave error " + std::to_string(result));
}

handle load_kernel() {
  handle context = nullptr;
  handle module = nullptr;
  handle kernel = nullptr;
  require(watched("cuInit"), 0U);
  require(watched("cuDevicePrimaryCtxRetain"), &context, 0);
  require(watched("cuCtxSetCurrent"), context);
  require(watched("cuModuleLoadData"), &module, empty_kernel);
  require(watched("cuModuleGetFunction"), &kernel, module, "nothing");
  return kernel;
}

double time_batch(void* launch, handle kernel) {
  const double seconds = bench::wall_seconds([&] {
    for (int i = 0; i < launches_per_batch; ++i)
      require(launch, kernel, 1U, 1U, 1U, 1024U, 1U, 1U, 0U, handle(), handle(), handle());
  });
  require(watched("cuCtxSynchronize"));
  return 1e9 * seconds / launches_per_batch;
}

long resident_kilobytes() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE) / 1024;
}

}  // namespace

int main(int argc, char** argv) try {
  handle kernel = load_kernel();
  void* const forms[] = {unwatched("cuLaunchKernel"), watched("cuLaunchKernel")};
  if (forms[0] == forms[1]) throw std::runtime_error("Start it with `launchfit run --`.");

  const std::size_t batches = std::max(10UL, std::stoul(argc > 1 ? argv[1] : "1000"));
  std::vector<double> nanoseconds[] = {std::vector<double>(batches), std::vector<double>(batches)};
  long early = 0;
  for (std::size_t batch = 0; batch < batches; ++batch) {
    for (const std::size_t form : {batch % 2, 1 - batch % 2})
      nanoseconds[form][batch] = time_batch(forms[form], kernel);
    if (batch == batches / 10) early = resident_kilobytes();
  }
  const long late = resident_kilobytes();
  std::cout << bench::median(nanoseconds[0]) << ' ' << bench::median(nanoseconds[1]) << ' ' << early
            << ' ' << late << '\n';
  return 0;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
