// The caches under threads, resets, exit and long use. The hidden cases each need a new process.
#include <unistd.h>

#include <fstream>

#include "tests/gpu/harness.hpp"
#include "tests/support/threads.hpp"

namespace {

template <int Copy>
__global__ void increment(int* counter) {
  if (lf::thread_index() == 0) atomicAdd(counter, 1);
}

/// Whether a launch that needs the opt-in ran. It uses no test macro, and so works at exit too.
lf::status launch_and_read() {
  int* counter = nullptr;
  int value = 0;
  (void)cudaMalloc(&counter, sizeof value);
  (void)cudaMemset(counter, 0, sizeof value);
  // NOLINTNEXTLINE(misc-const-correctness)
  lf::status outcome = lf::try_launch(
      increment<0>, lf::cover(9).shared(lf::try_device()->shared_bytes_opt_in), nullptr, counter);
  (void)cudaMemcpy(&value, counter, sizeof value, cudaMemcpyDeviceToHost);
  (void)cudaFree(counter);
  return outcome.ok() && value != 1 ? lf::status(lf::reason::cuda_failure, "It did not run.")
                                    : outcome;
}

struct launch_at_exit {
  bool armed = false;
  bool cuda_may_be_gone = false;

  ~launch_at_exit() {
    if (!armed) return;
    const lf::status outcome = launch_and_read();
    if (outcome.ok() || (cuda_may_be_gone && outcome.cuda_error() != 0)) return;
    std::cerr << "At exit: " << outcome.message() << '\n';
    std::_Exit(1);
  }
};

launch_at_exit older_than_cuda{false, true};

std::int64_t resident_bytes() {
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

TEST_CASE("32 threads launch from a cold start", "[.cold-start]") {
  NEED_GPU();
  const device_buffer<int> counter(1);
  void (*const kernels[])(int*) = {increment<1>, increment<2>, increment<3>};
  CHECK(in_threads(32, [&](int thread) {
          int failures = 0;
          // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions)
          for (int i = 0; i < 300; ++i) {
            const lf::work work = lf::cover(1 + i).shared((thread + i) % 2 * large_shared_bytes());
            failures +=
                lf::try_launch(kernels[(thread + i) % 3], work, cudaStreamPerThread, counter.data())
                        .ok()
                    ? 0
                    : 1;
          }
          return failures + (cudaStreamSynchronize(cudaStreamPerThread) == cudaSuccess ? 0 : 1);
        }) == 0);
  CHECK(counter.to_host()[0] == 32 * 300);
}

TEST_CASE("launches go on working across device resets", "[.device-reset]") {
  NEED_GPU();
  for (int round = 0; round < 3; ++round) {
    require_ok(launch_and_read());
    CHECK(cudaGetLastError() == cudaSuccess);
    support::check(cudaDeviceReset());
  }
}

TEST_CASE("a static destructor launches while CUDA lives, and gets a status after that",
          "[.static-destructors]") {
  NEED_GPU();
  support::check(cudaFree(nullptr));
  // Destroyed before CUDA's own statics, and after any of the library's.
  static const launch_at_exit younger_than_cuda{true, false};
  older_than_cuda.armed = true;
  require_ok(launch_and_read());
}

TEST_CASE("ten million launches with changing sizes and shared bytes take no more memory") {
  NEED_GPU();
  constexpr int threads = 4;
  const device_buffer<int> counter(1);
  std::vector<cudaStream_t> streams(threads);
  for (cudaStream_t& stream : streams)
    support::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const auto run = [&](int first, int end) {
    CHECK(in_threads(threads, [&](int thread) {
            int failures = 0;
            for (int i = first + thread; i < end; i += threads) {
              const lf::work work = lf::cover(1 + i % 1009).shared(i % 4099);
              failures += lf::try_launch(increment<4>, work,
                                         streams[static_cast<std::size_t>(thread)], counter.data())
                                  .ok()
                              ? 0
                              : 1;
            }
            return failures;
          }) == 0);
    REQUIRE(counter.to_host()[0] == end);
  };
  run(0, 200000);
  const std::int64_t warm = resident_bytes();
  run(200000, 10000000);
  CHECK(resident_bytes() - warm < 8000000);  // Under a byte a launch.
}
