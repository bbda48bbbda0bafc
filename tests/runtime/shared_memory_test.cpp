#include "tests/runtime/harness.hpp"

TEST_CASE("the opt-in counts static bytes, and is left alone until it is needed") {
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(16, 16);
  require_ok(lf::try_launch(kernel, lf::cover(1).shared(49136), nullptr));
  CHECK(fake::shared_limit(kernel) == 49136);
  require_ok(lf::try_launch(kernel, lf::cover(1).shared(49137), nullptr));
  require_ok(lf::try_launch(kernel, lf::cover(1).shared(232448 - 16), nullptr));
  check_refused(lf::try_launch(kernel, lf::cover(1).shared(232448 - 15), nullptr),
                lf::reason::shared_memory);
  CHECK(fake::self().attempts == 3);
}

TEST_CASE("64 KB of shared memory launches on each GPU, in any order") {
  const void* const kernel = fake::new_kernel(16);
  for (const int device : {2, 3, 2, 16}) {
    fake::start_on(device);
    require_ok(lf::try_launch(kernel, lf::cover(1).shared(65536), nullptr));
    CHECK(fake::self().attempts == 1);
    CHECK(fake::self().last.device == device);
  }
}

TEST_CASE("a plan opts in, so that its shape also works in a plain launch") {
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(16);
  const lf::launch_plan plan = lf::plan(kernel, lf::cover(1).shared(100000));
  CHECK(cudaLaunchKernel(kernel, plan.grid, plan.block, nullptr, plan.shared_bytes, nullptr) ==
        cudaSuccess);
}

TEST_CASE("a limit that other code raised is never lowered") {
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(16);
  lf::launch(kernel, lf::cover(1), nullptr);
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000);
  lf::launch(kernel, lf::cover(1).shared(60000), nullptr);
  CHECK(fake::shared_limit(kernel) >= 200000);
}

TEST_CASE("a limit that other code or a reset lowered is raised again") {
  fake::start_on(fake::h100);
  const void* const kernel = fake::new_kernel(16);
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1000);
  require_ok(lf::try_launch(kernel, lf::cover(1).shared(2048), nullptr));
  CHECK(fake::self().attempts == 1);

  cudaDeviceReset();
  require_ok(lf::try_launch(kernel, lf::cover(1).shared(65536), nullptr));
  cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 1000);
  require_ok(lf::try_launch(kernel, lf::cover(1).shared(2048), nullptr));
  CHECK(fake::self().launches == 3);
  CHECK(cudaPeekAtLastError() == cudaSuccess);
}

TEST_CASE("threads that launch one kernel with unlike shared sizes never fail") {
  const void* const kernel = fake::new_kernel(16);
  const int sizes[] = {4, 65536, 50000, 200000};
  const int rejected = in_threads(4, [&](int thread) {
    fake::start_on(fake::h100);
    int failures = 0;
    for (int i = 0; i < 1000; ++i) {
      failures += lf::try_launch(kernel, lf::cover(64).shared(sizes[thread]), nullptr).ok() ? 0 : 1;
    }
    return failures + fake::self().attempts - 1000;
  });
  CHECK(rejected == 0);
}
