// Limits that a kernel's registers and launch bounds do not show.
#include "tests/gpu/capture.hpp"
#include "tests/gpu/harness.hpp"
#include "tests/gpu/hopper_attributes.hpp"

namespace {

__device__ void count_threads(int* threads) { atomicAdd(threads, 1); }

template <int Copy>
__global__ void counting(int* threads) {
  count_threads(threads);
}

// clang-format off
#if CUDART_VERSION >= 13000
__global__ void BLOCK_SIZE((256, 1, 1)) of_256(int* threads) { count_threads(threads); }
__global__ void BLOCK_SIZE((24, 5, 1)) of_24_by_5(int* threads) { count_threads(threads); }
__global__ void BLOCK_SIZE((128, 1, 1), (2, 1, 1)) pairs_of_128(int* threads) { count_threads(threads); }
#endif
__global__ void CLUSTER_BOUNDS(256, 2) at_most_pairs(int* threads) { count_threads(threads); }
// clang-format on

template <int Bytes>
__global__ void with_stack(int* threads) {
  volatile char bytes[Bytes];
  bytes[*threads] = 1;
  atomicAdd(threads, bytes[*threads]);
}

int threads_of(void (*kernel)(int*), const lf::work& work) {
  const device_buffer<int> threads(1);
  require_ok(lf::try_launch(kernel, work, nullptr, threads.data()));
  return threads.to_host()[0];
}

}  // namespace

TEST_CASE("a cooperative grid launches under each kind of cache preference",
          "[.cache-preference]") {
  NEED_GPU();
  const lf::work work = lf::strided(1 << 26).shared(8192).cooperative();
  if (lf::try_plan(counting<1>, work).code() == lf::reason::launch_mode &&
      skipped("no cooperative launches"))
    return;
  const int unconstrained = threads_of(counting<1>, work);

  support::check(cudaFuncSetCacheConfig(counting<1>, cudaFuncCachePreferL1));
  CHECK(threads_of(counting<1>, work) <= unconstrained);
  support::check(
      cudaFuncSetAttribute(counting<2>, cudaFuncAttributePreferredSharedMemoryCarveout, 25));
  CHECK(threads_of(counting<2>, work) <= unconstrained);
  support::check(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  CHECK(threads_of(counting<3>, work) <= unconstrained);
}

#if CUDART_VERSION >= 13000
TEST_CASE("a kernel gets its __block_size__, even at a first call inside a capture") {
  NEED_HOPPER_CODE(counting<0>);
  const device_buffer<int> threads(1);
  REQUIRE(cudaSetDevice(12345) == cudaErrorInvalidDevice);
  captured_graph(cudaStreamPerThread, [&] {
    lf::launch(of_256, lf::cover(1000), cudaStreamPerThread, threads.data());
    CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
    lf::launch(of_24_by_5, lf::blocks(2), cudaStreamPerThread, threads.data());
  }).replay(1);
  CHECK(threads.to_host()[0] == 1024 + 240);
  CHECK(threads_of(of_256, lf::strided(100)) == 256);
  CHECK(threads_of(of_256, lf::split(3, 1024)) == 3072);
  check_refused(lf::try_plan(of_256, lf::exact(1, 128)), lf::reason::required_block, {"is 256"});
}

TEST_CASE("with a cluster in its __block_size__, a kernel runs the blocks that were asked for") {
  NEED_HOPPER_CODE(counting<0>);
  CHECK(threads_of(pairs_of_128, lf::blocks(8)) == 8 * 128);
  check_refused(lf::try_plan(pairs_of_128, lf::blocks(7)), lf::reason::cluster_size);
}
#endif

TEST_CASE("first_fit takes the cluster that the launch bounds allow") {
  NEED_HOPPER_CODE(counting<0>);
  const lf::work work = lf::exact(8, 256);
  const auto choice = lf::first_fit(
      {lf::variant(at_most_pairs, work.cluster(4)), lf::variant(at_most_pairs, work.cluster(2))});
  CHECK(choice.index == 1);
  CHECK(threads_of(at_most_pairs, work.cluster(2)) == 8 * 256);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("a cluster of 16 launches once the kernel allows non-portable sizes") {
  NEED_HOPPER_CODE(counting<0>);
  const lf::work work = lf::exact(32, 64).cluster(16);
  check_refused(lf::try_plan(counting<4>, work), lf::reason::cluster_size, {"may have 8"});
  support::check(
      cudaFuncSetAttribute(counting<4>, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  if (lf::device().sm > 103 && skipped("this GPU has no clusters of 16")) return;
  CHECK(threads_of(counting<4>, work) == 32 * 64);
}

TEST_CASE("a stack that is too large is named, and so is one that memory has no room for",
          "[.stack]") {
  NEED_GPU();
  const device_buffer<int> threads(1);
  check_refused(lf::try_launch(with_stack<600000>, lf::cover(1), nullptr, threads.data()),
                lf::reason::stack, {"600000", "524288"});
  check_refused(lf::try_launch(with_stack<524280>, lf::cover(1), nullptr, threads.data()),
                lf::reason::stack, {"5242"});

  if (lf::device().integrated && skipped("this would take the system's memory")) return;
  const device_buffer<char> nearly_all(support::free_device_bytes() - (std::size_t{256} << 20U));
  check_refused(lf::try_launch(with_stack<100000>, lf::cover(1), nullptr, threads.data()),
                lf::reason::stack, {"100000", "memory"});
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("a priority that is passed through is the launch's") {
  NEED_GPU();
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributePriority;
  support::check(cudaDeviceGetStreamPriorityRange(nullptr, &attribute.val.priority));
  const device_buffer<int> threads(1);
  const captured_graph graph(cudaStreamPerThread, [&] {
    lf::launch(counting<0>, lf::exact(2, 32).attributes(&attribute, 1), cudaStreamPerThread,
               threads.data());
  });
  cudaKernelNodeAttrValue held{};
  support::check(
      cudaGraphKernelNodeGetAttribute(graph.first_node(), cudaKernelNodeAttributePriority, &held));
  CHECK(held.priority == attribute.val.priority);
  CHECK(held.priority != 0);
}
