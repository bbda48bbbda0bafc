// LAUNCHFIT_CHECK. CMakeLists.txt runs these in processes that have it set.
#include <cstring>

#include "tests/gpu/capture.hpp"
#include "tests/gpu/harness.hpp"

namespace {

__global__ void store(int value, int* to) {
  if (to != nullptr) *to = value;
}

__global__ void store_far_away(int* near) { near[std::int64_t{1} << 40] = 1; }

lf::status store_in(int* to, cudaStream_t stream = nullptr) {
  return lf::try_launch(store, lf::exact(1, 1), stream, 7, to);
}

}  // namespace

TEST_CASE("null, device, pinned and managed memory pass, and the launch has ended", "[.checked]") {
  NEED_GPU();
  require_ok(store_in(nullptr));
  require_ok(store_in(device_buffer<int>(100).data() + 99));
  int* pinned = nullptr;
  int* managed = nullptr;
  support::check(cudaMallocHost(&pinned, sizeof(int)));
  support::check(cudaMallocManaged(&managed, sizeof(int)));
  for (int* const memory : {pinned, managed}) {
    *memory = 0;
    require_ok(store_in(memory));
    CHECK(*memory == 7);
  }
  support::check(cudaFreeHost(pinned));
  support::check(cudaFree(managed));
}

TEST_CASE("a malloc pointer is refused by argument, unless this GPU can reach it", "[.checked]") {
  NEED_GPU();
  int reaches = 0;
  support::check(cudaDeviceGetAttribute(&reaches, cudaDevAttrPageableMemoryAccess, 0));
  std::vector<int> on_host(1);
  const lf::status outcome = store_in(on_host.data());
  if (reaches == 0)
    check_refused(outcome, lf::reason::unreachable_pointer, {"argument 2", "host memory"});
  CHECK(on_host[0] == (reaches == 0 ? 0 : 7));
}

TEST_CASE("freed and unset pointers are refused by argument", "[.checked]") {
  NEED_GPU();
  const device_buffer<int> neighbour(1);
  int* const freed_small = device_buffer<int>(1).data();
  int* const freed_large = device_buffer<int>(1 << 22).data();
  int* unset = nullptr;
  std::memset(static_cast<void*>(&unset), 0xCD, sizeof unset);
  for (int* const pointer : {freed_small, freed_large, unset}) {
    check_refused(store_in(pointer), lf::reason::unreachable_pointer,
                  {"argument 2", "freed, or never set"});
  }
  CHECK(cudaGetLastError() == cudaSuccess);
}

#if LAUNCHFIT_HAS_CAPTURE_MODES
TEST_CASE("checks leave a graph capture whole, also another stream's", "[.checked]") {
  NEED_GPU();
  const device_buffer<int> out(2);
  cudaStream_t other = nullptr;
  support::check(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking));
  const captured_graph graph(cudaStreamPerThread, [&] {
    require_ok(store_in(out.data(), cudaStreamPerThread));
    require_ok(store_in(out.data() + 1, other));
  });
  CHECK(out.to_host() == std::vector<int>{0, 7});
  graph.replay(1);
  CHECK(out.to_host() == std::vector<int>{7, 7});
  support::check(cudaStreamDestroy(other));
}
#endif

TEST_CASE("an error that was pending is reported as earlier", "[.checked]") {
  NEED_GPU();
  REQUIRE(cudaSetDevice(12345) == cudaErrorInvalidDevice);
  check_refused(store_in(nullptr), lf::reason::earlier_error, {"cudaErrorInvalidDevice"});
  CHECK(cudaGetLastError() == cudaErrorInvalidDevice);
}

TEST_CASE("a fault is pinned on its kernel and plan", "[.checked-fault]") {
  NEED_GPU();
  const device_buffer<int> out(1);
  check_refused(
      lf::try_launch(store_far_away, lf::exact(3, 64).named("store_far_away"), nullptr, out.data()),
      lf::reason::kernel_fault,
      {"store_far_away", "3 blocks of 64 threads", "cudaErrorIllegalAddress"});
  check_refused(store_in(nullptr), lf::reason::earlier_fault);
}
