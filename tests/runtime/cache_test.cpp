#include "tests/runtime/harness.hpp"

namespace {

void light(int /*unused*/) {}
void heavy(int /*unused*/) {}

const int calls_before_main = fake::self().calls;

/// Built before any of the library's statics, and so destroyed after them.
struct launch_at_exit {
  const void* kernel = nullptr;

  ~launch_at_exit() {
    if (kernel == nullptr) return;
    fake::start_on(fake::px2_integrated);
    if (!lf::try_launch(kernel, lf::cover(100), nullptr).ok()) std::_Exit(1);
  }
} at_exit;

}  // namespace

TEST_CASE(
    "one kernel gets 768 threads on one of the PX2's GPUs and 1024 on the other, in any order") {
  const int first = GENERATE(0, 1);
  const void* const kernel = fake::new_kernel(35);
  for (const int device : {first, 1 - first, first, 1 - first}) {
    fake::start_on(device);
    CHECK(lf::max_block(kernel) == (device == fake::px2_integrated ? 768 : 1024));
    CHECK(lf::try_launch(kernel, lf::cover(5000).block(1024), nullptr).ok() ==
          (device == fake::px2_discrete));
  }
}

TEST_CASE("with one GPU, a warm plan makes no CUDA call", "[.one-gpu]") {
  fake::self().visible_gpus = 1;
  const void* const kernel = fake::new_kernel(35);
  const lf::launch_plan first = lf::plan(kernel, lf::cover(5000));
  fake::self().calls = 0;
  CHECK(lf::plan(kernel, lf::cover(5000)).grid == first.grid);
  CHECK(fake::self().calls == 0);
  require_ok(lf::try_launch(kernel, first, nullptr));
}

TEST_CASE("two kernels of one signature each get their own answer") {
  fake::start_on(fake::px2_integrated);
  fake::kernel_info info;
  info.resources.registers = 20;
  fake::add_function(light, info);
  info.resources.registers = 128;
  fake::add_function(heavy, info);
  CHECK(lf::max_block(light) == 1024);
  CHECK(lf::max_block(heavy) == 256);
  CHECK(lf::resources(heavy).registers == 128);
}

TEST_CASE("another GPU's limits are read once, without making it current") {
  fake::start_on(fake::h100);
  const lf::device_limits& gpu = lf::device(fake::px2_integrated);
  CHECK(std::string(gpu.name) == "Fake DRIVE PX2 iGPU");
  CHECK(gpu.source == lf::limits_source::live);
  CHECK(gpu.registers_per_block == 32768);
  CHECK(gpu.shared_bytes_opt_in == 49152);
  CHECK(lf::device().sm == 90);

  fake::self().queries = 0;
  CHECK(&lf::device(fake::px2_integrated) == &gpu);
  CHECK(lf::try_device()->sm_count == 132);
  CHECK(fake::self().queries == 0);
}

TEST_CASE("a GPU that does not exist is refused, and leaves no error pending") {
  fake::start_on(0);
  check_refused(lf::try_device(99), lf::reason::no_device, {"GPU 99", "18 GPUs"});
  CHECK_THROWS_AS(lf::device(-1), lf::error);
  CHECK(cudaPeekAtLastError() == cudaSuccess);
}

TEST_CASE("a warm launch asks the driver nothing, whatever its size and shared bytes") {
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(64);
  lf::launch(kernel, lf::cover(1).shared(60000), nullptr);
  fake::self().queries = 0;
  for (std::int64_t n = 1; n <= 2000; ++n)
    lf::launch(kernel, lf::cover(n * n).shared(100 * n), nullptr);
  CHECK(fake::self().launches == 2001);
  CHECK(fake::self().queries == 0);
}

TEST_CASE("launch bounds are told apart from the limit that registers set") {
  fake::start_on(fake::h100);
  const void* const bounded = fake::new_kernel(32, 0, 200);
  CHECK(lf::max_block(bounded) == 200);
  check_refused(lf::try_plan(bounded, lf::exact(1, 201)), lf::reason::launch_bounds);
  const void* const unbounded = fake::new_kernel(65);
  CHECK(lf::resources(unbounded).max_threads == 1024);
  check_refused(lf::try_plan(unbounded, lf::exact(1, 1024)), lf::reason::registers, {"896"});
}

TEST_CASE("on a GPU newer than the model, the driver's occupancy decides") {
  fake::start_on(fake::future_gpu);
  const void* const kernel = fake::new_kernel(16);
  CHECK(lf::max_block(kernel) == 320);
  require_ok(lf::try_launch(kernel, lf::blocks(1).shared(200000), nullptr));
}

TEST_CASE("threads that start cold on many kernels and GPUs all get the right answers") {
  std::vector<const void*> kernels;
  for (int registers = 1; registers <= 255; ++registers)
    kernels.push_back(fake::new_kernel(registers));
  const lf::device_limits gpus[] = {lf::profile("px2-dgpu"), lf::profile("px2-igpu"),
                                    lf::profile("h100")};

  const int wrong = in_threads(12, [&](int thread) {
    fake::start_on(thread % 3);
    lf::kernel_resources resources;
    int mistakes = 0;
    for (const void* kernel : kernels) {
      ++resources.registers;
      const bool right = lf::try_launch(kernel, lf::strided(1000000), nullptr).ok() &&
                         lf::max_block(kernel) == lf::max_block(gpus[thread % 3], resources);
      mistakes += right ? 0 : 1;
    }
    return mistakes;
  });
  CHECK(wrong == 0);
}

TEST_CASE("no CUDA call is made at load, and a static destructor may launch", "[.load-and-exit]") {
  CHECK(calls_before_main == 0);
  CHECK(fake::self().calls == 0);
  at_exit.kernel = fake::new_kernel(40);
  require_ok(lf::try_launch(at_exit.kernel, lf::cover(100), nullptr));
}
