#include <cooperative_groups.h>

#include "support/green_context.hpp"
#include "tests/gpu/capture.hpp"
#include "tests/gpu/harness.hpp"
#include "tests/gpu/hopper_attributes.hpp"

#define NEED_MODE(work)                                               \
  NEED_GPU();                                                         \
  if (lf::try_plan(rotate, work).code() == lf::reason::launch_mode && \
      skipped("this GPU lacks the mode"))                             \
  return

namespace {

/// Each item reads what a far thread wrote, so it is right only if the whole grid synchronises.
__global__ void rotate(int* scratch, int* out, int n) {
  for (const auto i : lf::grid_stride(n)) scratch[i] = static_cast<int>(i);
#if __CUDA_ARCH__ >= 600
  cooperative_groups::this_grid().sync();
#endif
  for (const auto i : lf::grid_stride(n)) out[i] = scratch[n - 1 - i] + static_cast<int>(i);
}

__device__ void note_cluster_size(int* out, int n) {
  // NOLINTNEXTLINE(misc-const-correctness)
  int size = 0;
#if __CUDA_ARCH__ >= 900
  cooperative_groups::this_cluster().sync();
  size = static_cast<int>(cooperative_groups::this_cluster().num_blocks());
#endif
  if (lf::thread_index() < n) out[lf::thread_index()] = size;
}

__global__ void any_cluster(int* out, int n) { note_cluster_size(out, n); }
__global__ void CLUSTER_DIMS(4, 1, 1) cluster_of_4(int* out, int n) { note_cluster_size(out, n); }

/// Waits, for a while, until the next kernel in the stream has started.
__global__ void producer(volatile int* flags) {
#if __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  const long long start = clock64();
  while (flags[0] == 0 && clock64() - start < 400000000) {
  }
  flags[1] = 10 + flags[0];
}

__global__ void consumer(volatile int* flags) {
  flags[0] = 1;
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
#endif
  flags[2] = flags[1];
}

void check_rotation(const lf::work& work, cudaStream_t stream, bool captured = false) {
  constexpr int n = 3000017;
  const device_buffer<int> scratch(n, 0xFF);
  const device_buffer<int> out(n);
  const auto enqueue = [&] {
    require_ok(lf::try_launch(rotate, work, stream, scratch.data(), out.data(), n));
  };
  if (captured) {
    captured_graph(stream, enqueue).replay(1);
  } else {
    enqueue();
  }
  support::check(cudaStreamSynchronize(stream));
  CHECK(all_equal(out.to_host(), n - 1));
}

lf::work many() { return lf::strided(3000017).cooperative(); }

}  // namespace

TEST_CASE("a cooperative grid synchronises, also in a graph") {
  NEED_MODE(many());
  check_rotation(many(), nullptr);
  check_rotation(many(), cudaStreamPerThread, true);
}

TEST_CASE("a cooperative grid one block over what is resident is refused, naming the most") {
  NEED_MODE(many());
  const int most = lf::plan(rotate, lf::exact(1, 256)).blocks_per_sm * lf::device().sm_count;
  check_rotation(lf::exact(most, 256).cooperative(), nullptr);
  check_refused(
      lf::try_launch(rotate, lf::exact(most + 1, 256).cooperative(), nullptr, nullptr, nullptr, 0),
      lf::reason::not_resident, {"at most " + std::to_string(most) + " fit"});
}

TEST_CASE("in a green context a cooperative grid takes only the SMs that it has") {
  NEED_HOPPER_CODE(rotate);
  const support::green_context green(8);
  const lf::launch_plan plan = lf::plan(rotate, many(), green.stream);
  CHECK(plan.grid.count() == plan.blocks_per_sm * green.sms);
  check_rotation(many(), green.stream);
  check_rotation(many(), green.stream, true);
  green.within([&] {
    CHECK(lf::plan(rotate, many()).grid == plan.grid);
    check_rotation(many(), nullptr);
  });
  if (green.sms < lf::device().sm_count) {
    check_refused(
        lf::try_launch(rotate, lf::plan(rotate, many()), green.stream, nullptr, nullptr, 0),
        lf::reason::not_resident);
  }
}

TEST_CASE("clusters have the size that the work or the kernel gives") {
  NEED_HOPPER_CODE(rotate);
  constexpr int n = 100003;
  const device_buffer<int> out(n);
  for (const int size : {1, 3, 8}) {
    lf::launch(any_cluster, lf::cover(n).cluster(size).shared(large_shared_bytes()), nullptr,
               out.data(), n);
    CHECK(all_equal(out.to_host(), size));
  }
  lf::launch(cluster_of_4, lf::cover(n), nullptr, out.data(), n);
  CHECK(all_equal(out.to_host(), 4));
  lf::launch(cluster_of_4, lf::plan(cluster_of_4, lf::cover(1)), nullptr, out.data(), 1);
  check_refused(lf::try_plan(cluster_of_4, lf::cover(n).cluster(2)), lf::reason::cluster_size);
}

TEST_CASE("cooperative clusters are all resident") {
  NEED_HOPPER_CODE(rotate);
  for (const int size : {2, 8}) {
    check_rotation(many().cluster(size), nullptr);
    check_rotation(many().cluster(size).shared(lf::device().shared_bytes_opt_in), nullptr);
  }
}

TEST_CASE("a programmatic dependent starts before the kernel ahead of it has ended") {
  NEED_HOPPER_CODE(rotate);
  // Loading a kernel at its first launch would wait for the producer.
  const lf::launch_plan early = lf::plan(consumer, lf::exact(1, 1).programmatic_dependency());
  for (const bool overlaps : {false, true}) {
    const device_buffer<int> flags(3);
    lf::launch(producer, lf::exact(1, 1), cudaStreamPerThread, flags.data());
    lf::launch(consumer, overlaps ? early : lf::plan(consumer, lf::exact(1, 1)),
               cudaStreamPerThread, flags.data());
    CHECK(flags.to_host()[2] == (overlaps ? 11 : 10));
  }
}
