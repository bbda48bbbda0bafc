#include <launchfit/driver.hpp>

#include "tests/runtime/harness.hpp"

TEMPLATE_TEST_CASE("another kernel at an unloaded one's address gets its own plan", "", CUfunction,
                   cudaKernel_t) {
  fake::start_on(fake::h100);
  const void* const address = fake::new_kernel(32);
  auto* const handle = static_cast<TestType>(const_cast<void*>(address));
  CHECK(lf::max_block(handle) == 1024);
  const lf::launch_plan before = lf::plan(handle, lf::cover(5000).block(256));
  require_ok(lf::try_launch(handle, before, nullptr));

  fake::kernel_info heavier;
  heavier.resources.registers = 128;
  heavier.symbol = "heavier";
  fake::add_kernel(address, heavier);
  CHECK(lf::max_block(handle) == 512);
  check_refused(lf::try_launch(handle, lf::exact(1, 1024), nullptr), lf::reason::registers,
                {"heavier"});
  check_refused(lf::try_launch(handle, before, nullptr), lf::reason::foreign_plan,
                {"another kernel, sample"});
}

TEST_CASE("a kernel that is loaded again opts in to shared memory again") {
  fake::start_on(fake::h100);
  const void* const address = fake::new_kernel({});
  auto* const function = static_cast<CUfunction>(const_cast<void*>(address));
  for (int load = 1; load <= 2; ++load) {
    fake::add_kernel(address, {});
    require_ok(lf::try_launch(function, lf::cover(1).shared(100000).cluster(2), nullptr));
    CHECK(fake::self().attempts == load);
  }
  CHECK(fake::self().last.modes.cluster == lf::dims{2, 1, 1});
  CHECK(fake::self().last.stream == cudaStreamLegacy);
}

TEST_CASE("threads may meet a loaded kernel together") {
  auto* const function = static_cast<CUfunction>(const_cast<void*>(fake::new_kernel(40)));
  CHECK(in_threads(8, [&](int thread) {
          fake::start_on(fake::h100 + thread % 2);
          return lf::try_launch(function, lf::cover(999).shared(thread * 20000), nullptr).ok() ? 0
                                                                                               : 1;
        }) == 0);
}

TEST_CASE("a null or unknown handle is refused") {
  fake::start_on(fake::h100);
  check_refused(lf::try_launch(CUfunction{}, lf::cover(1), nullptr), lf::reason::invalid_argument,
                {"null"});
  int other = 0;
  CHECK_FALSE(lf::try_plan(reinterpret_cast<CUfunction>(&other), lf::cover(1)).ok());
}
