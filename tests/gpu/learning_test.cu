// LAUNCHFIT_LEARN on a real GPU. What it gains is the benchmarks' business.
#include <chrono>
#include <string>

#include "tests/gpu/capture.hpp"
#include "tests/gpu/harness.hpp"
#include "tests/support/threads.hpp"

namespace {

__device__ void spin(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) {
  }
}

constexpr long long usual_cycles = 100000;

/// Counts each item, and takes `cycles` longer in any block but that one.
__global__ void count_items(int* counts, int n, unsigned fast_block, long long cycles) {
  for (const std::int64_t i : lf::grid_stride(n)) atomicAdd(counts + i, 1);
  if (lf::thread_index() == 0) spin(usual_cycles + (blockDim.x == fast_block ? 0 : cycles));
}

__global__ void occupy(long long cycles) { spin(cycles); }

__global__ void wait_for_host(const volatile int* is_released) {
  // It gives up after some seconds, so that a wait fails the test and does not hang it.
  for (int turn = 0; turn < 50000 && *is_released == 0; ++turn) spin(usual_cycles);
}

class stream {
 public:
  stream() { support::check(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking)); }
  ~stream() { (void)cudaStreamDestroy(handle_); }
  stream(const stream&) = delete;
  stream& operator=(const stream&) = delete;

  operator cudaStream_t() const { return handle_; }

 private:
  cudaStream_t handle_ = nullptr;
};

/// A kernel's launches at one site, which has a search of its own.
struct site {
  static constexpr int n = 60000;
  std::string name;
  lf::work work = lf::strided(n).named(name.c_str());
  unsigned policy_block = block();
  unsigned fast_block = policy_block / 2;
  long long penalty_cycles = usual_cycles / 2;

  explicit site(std::string its_name) : name(std::move(its_name)) {}
  unsigned block() const { return lf::plan(count_items, work).block.x; }

  void launch(int* counts, cudaStream_t in) const {
    lf::launch(count_items, work, in, counts, int{n}, fast_block, penalty_cycles);
  }

  void launch_frames(int frames, int* counts, cudaStream_t in) const {
    for (int frame = 0; frame < frames; ++frame) {
      for (int i = 0; i < 5; ++i) launch(counts, in);
      support::check(cudaStreamSynchronize(in));
    }
  }
};

device_buffer<int> zeroed_counts() { return device_buffer<int>(std::vector<int>(site::n, 0)); }

}  // namespace

TEST_CASE("100 launches each run once, and find the faster block", "[.learning]") {
  NEED_GPU();
  const site one("found");
  const device_buffer<int> counts = zeroed_counts();
  one.launch_frames(20, counts.data(), nullptr);
  CHECK(all_equal(counts.to_host(), 100));
  CHECK(one.block() == one.fast_block);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("threads learn together, each in its own stream", "[.learning]") {
  NEED_GPU();
  const site shared("threads");
  const device_buffer<int> counts = zeroed_counts();
  support::check(cudaDeviceSynchronize());
  in_threads(4, [&](int) {
    shared.launch_frames(40, counts.data(), stream());
    return 0;
  });
  CHECK(all_equal(counts.to_host(), 800));
  CHECK((shared.block() == shared.fast_block || shared.block() == shared.policy_block));
}

TEST_CASE("a second stream's noise does not make a slower block win", "[.learning]") {
  NEED_GPU();
  const device_buffer<int> counts = zeroed_counts();
  const stream ours;
  const stream other;
  const lf::work whole_gpu = lf::exact(lf::device().sm_count * 16, 256);
  unsigned random = 1;
  for (int search = 0; search < 20; ++search) {
    site noisy("noisy " + std::to_string(search));
    noisy.fast_block = noisy.policy_block;
    noisy.penalty_cycles = usual_cycles / 5;
    for (int frame = 0; frame < 30; ++frame) {
      for (int burst = 0; burst < 3; ++burst) {
        random = random * 1664525 + 1013904223;
        lf::launch(occupy, whole_gpu, other, (random >> 16U) * usual_cycles / 65536);
      }
      noisy.launch_frames(1, counts.data(), ours);
      support::check(cudaStreamSynchronize(other));
    }
    CHECK(noisy.block() == noisy.policy_block);
  }
  CHECK(all_equal(counts.to_host(), 20 * 150));
}

#if LAUNCHFIT_HAS_CAPTURE_MODES
TEST_CASE("a capture gets plain launches, and survives another stream's search", "[.learning]") {
  NEED_GPU();
  const site one("captured");
  const device_buffer<int> counts = zeroed_counts();
  const stream captured;
  const stream other;
  one.launch_frames(2, counts.data(), captured);  // Its events are read during the capture.
  const captured_graph graph(captured, [&] {
    for (int i = 0; i < 200; ++i) {
      if (i % 20 == 0) one.launch(counts.data(), captured);
      one.launch(counts.data(), other);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  });
  CHECK(graph.nodes() == 10);
  graph.replay(1);
  support::check(cudaDeviceSynchronize());
  CHECK(all_equal(counts.to_host(), 220));
}
#endif

TEST_CASE("a process's first search does not wait for a GPU that is held", "[.first-search]") {
  NEED_GPU();
  const site one("held");
  const device_buffer<int> counts = zeroed_counts();
  int* is_released = nullptr;
  support::check(cudaHostAlloc(&is_released, sizeof(int), cudaHostAllocMapped));
  *is_released = 0;
  lf::launch(wait_for_host, lf::exact(1, 1), nullptr, is_released);
  for (int i = 0; i < 200; ++i) one.launch(counts.data(), nullptr);
  CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);

  *static_cast<volatile int*>(is_released) = 1;
  one.launch_frames(21, counts.data(), nullptr);
  CHECK(one.block() == one.fast_block);
  support::check(cudaFreeHost(is_released));
}

TEST_CASE("a search outlives a reset of the GPU", "[.first-search]") {
  NEED_GPU();
  const site one("reset");
  for (const int frames : {1, 2, 20}) {
    support::check(cudaDeviceReset());
    const device_buffer<int> counts = zeroed_counts();
    one.launch_frames(frames, counts.data(), nullptr);
    CHECK(all_equal(counts.to_host(), 5 * frames));
  }
  CHECK(one.block() == one.fast_block);
  CHECK(cudaGetLastError() == cudaSuccess);
}
