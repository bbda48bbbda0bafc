// Usage: launchfit run -- launch_loop BATCHES
//
// Times launches through the preloaded library, and what a program would give the driver in their
// place. The two take turns in one process, since processes differ by more than they do. Each line
// has a label and two numbers.
#include <dlfcn.h>
#include <sys/resource.h>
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

/// Two empty kernels, of which the second cannot be split; one whose grid's y is a row; and that
/// one as its author would edit it, with the row in x.
std::string module_text() {
  const auto copying = [](const std::string& name, const std::string& row) {
    return ".entry " + name + R"((.param .u64 data) {
      .reg .b32 i, n, t; .reg .b64 at, start; .reg .f32 value;
      mov.u32 i, )" +
           row + R"(; mov.u32 n, %ntid.x; mov.u32 t, %tid.x; mad.lo.u32 i, i, n, t;
      ld.param.u64 start, [data]; mad.wide.u32 at, i, 4, start;
      ld.global.f32 value, [at]; add.f32 value, value, value; st.global.f32 [at], value;
      ret; })";
  };
  return R"(.version 6.0
    .target sm_50
    .address_size 64
    .entry nothing(.param .u64 data) { ret; }
    .entry waits(.param .u64 data) { bar.sync 0; ret; })" +
         copying("rows_in_y", "%ctaid.y") + copying("rows_in_x", "%ctaid.x");
}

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

struct launch {
  const char* kernel;
  launchfit::extents grid;
  unsigned threads;
  unsigned shared_bytes = 0;
};

class timer {
 public:
  timer() {
    handle context = nullptr;
    require(watched("cuInit"), 0U);
    require(watched("cuDevicePrimaryCtxRetain"), &context, 0);
    require(watched("cuCtxSetCurrent"), context);
    require(watched("cuModuleLoadData"), &module_, module_text().c_str());
    require(watched("cuMemAlloc_v2"), &data_, std::size_t{1} << 29U);
    if (forms_[0] == forms_[1]) throw std::runtime_error("Start it with `launchfit run --`.");
  }

  /// The median nanoseconds of each: on the host alone, or until the GPU has finished.
  void compare(const char* label, const launch& by_hand, const launch& asked, std::size_t batches,
               bool waits = false) {
    std::vector<double> taken[2];
    for (std::size_t batch = 0; batch < batches; ++batch) {
      for (const std::size_t form : {batch % 2, 1 - batch % 2})
        taken[form].push_back(
            time(forms_[form], form == 0 ? by_hand : asked, launches_per_batch, waits));
    }
    std::cout << label << '\t' << bench::median(taken[0]) << '\t' << bench::median(taken[1])
              << '\n';
  }

  double time_first(const launch& asked) { return time(forms_[1], asked, 1, true); }

 private:
  double time(void* form, const launch& what, int count, bool waits) {
    handle kernel = nullptr;
    require(watched("cuModuleGetFunction"), &kernel, module_, what.kernel);
    const launchfit::dims grid = launchfit::detail::narrow(what.grid);
    void* argument = &data_;
    const double seconds = bench::wall_seconds([&] {
      for (int i = 0; i < count; ++i) {
        require(form, kernel, grid.x, grid.y, 1U, what.threads, 1U, 1U, what.shared_bytes, handle(),
                &argument, handle());
      }
      if (waits) require(synchronize_);
    });
    require(synchronize_);
    return 1e9 * seconds / count;
  }

  void* forms_[2] = {unwatched("cuLaunchKernel"), watched("cuLaunchKernel")};
  void* synchronize_ = watched("cuCtxSynchronize");
  handle module_ = nullptr;
  std::uint64_t data_ = 0;
};

long resident_kilobytes() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE) / 1024;
}

long peak_kilobytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::size_t batches = std::max(100UL, std::stoul(argc > 1 ? argv[1] : "1000"));
  timer launches;
  constexpr unsigned rows = 80021;  // A prime, so that no taller block will do.
  const long before = resident_kilobytes();
  const double first = launches.time_first({"rows_in_y", {1, rows}, 256});
  std::cout << "first\t" << first << '\t' << peak_kilobytes() - before << '\n';
  launches.compare("warm-up", {"nothing", 1, 1024}, {"nothing", 1, 1024}, batches / 10);
  const long early = resident_kilobytes();
  launches.compare("fits", {"nothing", 1, 1024}, {"nothing", 1, 1024}, batches);
  std::cout << "memory\t" << early << '\t' << resident_kilobytes() << '\n';
  launches.compare("opt-in", {"waits", 1, 32}, {"waits", 1, 32, 60000}, batches / 4);
  launches.compare("split", {"nothing", 8, 256}, {"nothing", 1, 2048}, batches / 4);
  launches.compare("twin", {"waits", rows, 32}, {"waits", {1, rows}, 32}, batches / 40);
  for (const unsigned threads : {32U, 256U, 1024U}) {
    launches.compare(("rows of " + std::to_string(threads)).c_str(), {"rows_in_x", rows, threads},
                     {"rows_in_y", {1, rows}, threads}, 5, true);
  }
  return 0;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
