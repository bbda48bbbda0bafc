// Launches and the state of the process around them. The hidden cases each need a new process.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <climits>
#include <cstring>
#include <fstream>
#include <launchfit/versions.hpp>

#include "tests/gpu/capture.hpp"
#include "tests/gpu/harness.hpp"
#include "tests/support/temporary_file.hpp"

namespace {

template <int Copy>
__global__ void increment(int* counter) {
  if (lf::thread_index() == 0) ++*counter;
}

}  // namespace

TEST_CASE("a good launch leaves an earlier error pending") {
  NEED_GPU();
  const device_buffer<int> counter(1);
#if !LAUNCHFIT_HAS_THREADS
  (void)lf::plan(increment<0>, lf::cover(1).shared(large_shared_bytes()));  // See docs/errors.md.
#endif
  REQUIRE(cudaSetDevice(12345) == cudaErrorInvalidDevice);
  for (int round = 0; round < 2; ++round) {
    require_ok(lf::try_launch(increment<0>, lf::cover(1).shared(large_shared_bytes()), nullptr,
                              counter.data()));
  }
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
  CHECK(counter.to_host()[0] == 2);
}

#if LAUNCHFIT_HAS_CAPTURE_MODES
TEST_CASE("the first call ever may be inside graph capture", "[.first-call-in-capture]") {
  NEED_GPU();
  const device_buffer<int> counter(1);
  const captured_graph graph(cudaStreamPerThread, [&] {
    lf::launch(increment<1>, lf::cover(1).shared(large_shared_bytes()), cudaStreamPerThread,
               counter.data());
  });
  CHECK(graph.nodes() == 1);
  graph.replay(3);
  CHECK(counter.to_host()[0] == 3);
}
#endif

TEST_CASE("a child forked after loading the library can launch", "[.fork]") {
  // Until the child has run, this process must make no CUDA call: not even to look for a GPU.
  void* const plugin = dlopen("libgpu_plugin.so", RTLD_NOW | RTLD_LOCAL);
  REQUIRE(plugin != nullptr);
  const auto round_trip = reinterpret_cast<int (*)(int)>(dlsym(plugin, "round_trip"));
  REQUIRE(round_trip != nullptr);
  const pid_t child = fork();
  if (child == 0) _exit(round_trip(42));
  int outcome = 0;
  REQUIRE(waitpid(child, &outcome, 0) == child);

  NEED_GPU();
  CHECK(WEXITSTATUS(outcome) == 42);
  CHECK(round_trip(7) == 7);
  CHECK(lf::max_block(increment<2>) == 1024);
}

TEST_CASE("two releases share a process, one with a static cudart and one with a shared one",
          "[.two-releases]") {
  void* const ours = dlopen("libgpu_plugin.so", RTLD_NOW | RTLD_GLOBAL);
  void* const later = dlopen("libgpu_later_plugin.so", RTLD_NOW | RTLD_GLOBAL);
  REQUIRE((ours != nullptr && later != nullptr));
  CHECK(reinterpret_cast<int (*)()>(dlsym(ours, "release"))() == LAUNCHFIT_VERSION_MAJOR);
  CHECK(reinterpret_cast<int (*)()>(dlsym(later, "release"))() == 99);
  CHECK_THAT(lf::explain(lf::versions()), contains("libcudart.so"));

  NEED_GPU();
  const device_buffer<int> counter(1);
  for (int round = 1; round <= 3; ++round) {
    for (void* const plugin : {ours, later}) {
      CHECK(reinterpret_cast<int (*)(int)>(dlsym(plugin, "round_trip"))(round) == round);
      lf::launch(increment<5>, lf::cover(1).shared(large_shared_bytes()), nullptr, counter.data());
    }
  }
  CHECK(counter.to_host()[0] == 6);
}

TEST_CASE("a plugin that is closed, rebuilt and loaded again runs its new code",
          "[.reloaded-plugin]") {
  const bool has_gpu = support::why_no_gpu().empty();
  char resolved[PATH_MAX];
  REQUIRE(realpath("/proc/self/exe", resolved) != nullptr);
  const std::string folder(resolved, std::strrchr(resolved, '/'));
  const temporary_file file;

  for (const bool is_later : {false, true, false}) {
    const std::string build = folder + (is_later ? "/libgpu_later_plugin.so" : "/libgpu_plugin.so");
    REQUIRE(std::remove(file.path().c_str()) == 0);
    std::ofstream(file.path(), std::ios::binary) << contents_of(build);
    void* const plugin = dlopen(file.path().c_str(), RTLD_NOW | RTLD_LOCAL);
    REQUIRE(plugin != nullptr);
    const auto call = [&](const char* name) {
      return reinterpret_cast<int (*)()>(dlsym(plugin, name))();
    };
    CHECK(call("release") == (is_later ? 99 : LAUNCHFIT_VERSION_MAJOR));
    if (has_gpu) {
      CHECK(reinterpret_cast<int (*)(int)>(dlsym(plugin, "round_trip"))(5) == 5);
      CHECK(call("largest_block") == (is_later ? 64 : 128));
    }
    REQUIRE(dlclose(plugin) == 0);
  }
}

TEST_CASE("a sticky fault is reported as earlier", "[.sticky-fault]") {
  NEED_GPU();
  require_ok(lf::try_launch(increment<3>, lf::cover(1), nullptr, nullptr));
  REQUIRE(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
  for (const auto kernel : {lf::kernel_handle(increment<3>), lf::kernel_handle(increment<4>)}) {
    int* nowhere = nullptr;
    void* arguments[] = {static_cast<void*>(&nowhere)};
    const lf::status outcome = lf::try_launch(kernel, lf::cover(1), nullptr, arguments);
    check_refused(outcome, lf::reason::earlier_fault, {"earlier work"});
    CHECK(outcome.cuda_error() == cudaErrorIllegalAddress);
  }
}
