// LAUNCHFIT_CHECK. CMakeLists.txt runs the hidden cases in a process that has it set.
#include "tests/runtime/harness.hpp"

namespace {

void add(int /*n*/, const float* /*in*/, float* /*out*/) {}
void sum(const float* /*begin*/, const float* /*end*/) {}
void call(void (* /*function*/)(int, const float*, float*)) {}
void crash() { fake::self().fault = cudaErrorIllegalAddress; }

constexpr int count = 16384;

float* allocated(cudaError_t (*allocate)(void**, std::size_t) = cudaMalloc) {
  void* memory = nullptr;
  REQUIRE(allocate(&memory, count * sizeof(float)) == cudaSuccess);
  return static_cast<float*>(memory);
}

lf::status add_into(float* out) {
  return lf::try_launch(add, lf::cover(1), nullptr, 1, nullptr, out);
}

void start() {
  fake::start_on(fake::px2_discrete);
  fake::add_function(add);
}

}  // namespace

TEST_CASE("unchecked, a launch neither looks at pointers nor waits") {
  start();
  float on_host = 0;
  require_ok(add_into(&on_host));
  CHECK(fake::self().waits == 0);
}

TEST_CASE("null, device and pinned pointers pass, and so do ends of ranges and functions",
          "[.checked]") {
  start();
  float* const memory = allocated();
  for (float* const out :
       {static_cast<float*>(nullptr), memory + count - 1, allocated(cudaMallocHost)}) {
    require_ok(add_into(out));
  }
  fake::add_function(sum);
  require_ok(lf::try_launch(sum, lf::cover(1), nullptr, memory, memory + count));
  check_refused(add_into(memory + count), lf::reason::unreachable_pointer);
  fake::add_function(call);
  require_ok(lf::try_launch(call, lf::cover(1), nullptr, add));
}

TEST_CASE("host memory is refused by argument, unless the GPU can address it", "[.checked]") {
  start();
  float on_host = 0;
  check_refused(add_into(&on_host), lf::reason::unreachable_pointer,
                {"sample", "argument 3", "host memory"});
  CHECK(fake::self().attempts == 0);
  fake::self().addresses_host_memory = true;
  require_ok(add_into(&on_host));
}

TEST_CASE("freed memory is refused, also where the GPU can address host memory", "[.checked]") {
  start();
  fake::self().addresses_host_memory = GENERATE(false, true);
  float* const memory = allocated();
  REQUIRE(cudaFree(memory) == cudaSuccess);
  check_refused(add_into(memory), lf::reason::unreachable_pointer, {"argument 3", "freed"});
  CHECK(cudaPeekAtLastError() == cudaSuccess);
}

TEST_CASE("another GPU's memory is refused without peer access", "[.checked]") {
  fake::start_on(fake::px2_integrated);
  float* const elsewhere = allocated();
  start();
  check_refused(add_into(elsewhere), lf::reason::unreachable_pointer,
                {"argument 3", "GPU 1", "peer"});
  fake::self().peer_access = true;
  require_ok(add_into(elsewhere));
}

TEST_CASE("a captured launch is checked but not waited for", "[.checked]") {
  start();
  fake::self().capturing = true;
  float on_host = 0;
  require_ok(add_into(allocated()));
  check_refused(add_into(&on_host), lf::reason::unreachable_pointer);
  CHECK(fake::self().waits == 0);
}

TEST_CASE("a fault is pinned on its own launch, and is earlier for the next", "[.checked]") {
  start();
  fake::add_function(crash);
  const lf::status faulted = lf::try_launch(crash, lf::exact(3, 64).named("crash"), nullptr);
  check_refused(faulted, lf::reason::kernel_fault,
                {"crash on Fake DRIVE PX2 dGPU", "3 blocks of 64 threads"});
  CHECK(faulted.cuda_error() == cudaErrorIllegalAddress);
  check_refused(add_into(nullptr), lf::reason::earlier_fault);
}

TEST_CASE("a fault of unchecked work that is still running is earlier", "[.checked]") {
  start();
  crash();
  check_refused(add_into(nullptr), lf::reason::earlier_fault);
  CHECK(fake::self().attempts == 0);
}

TEST_CASE("a pending error is reported as earlier, and stays pending", "[.checked]") {
  start();
  fake::self().pending = cudaErrorMemoryAllocation;
  const lf::status outcome = add_into(nullptr);
  check_refused(outcome, lf::reason::earlier_error, {"an earlier CUDA call"});
  CHECK(outcome.cuda_error() == cudaErrorMemoryAllocation);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
  require_ok(add_into(nullptr));
}
