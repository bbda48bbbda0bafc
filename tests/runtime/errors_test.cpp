#include <launchfit/runtime/pending_error.hpp>

#include "tests/runtime/harness.hpp"
#include "tests/support/standard_error.hpp"

TEST_CASE("a good launch neither reports nor clears an earlier error") {
  fake::start_on(fake::h100);
  fake::self().pending = cudaErrorMemoryAllocation;
  const void* const kernel = fake::new_kernel(16);
  for (int round = 0; round < 2; ++round) {
    require_ok(lf::try_launch(kernel, lf::cover(1).shared(65536), nullptr));
    if (LAUNCHFIT_HAS_THREADS) CHECK(cudaPeekAtLastError() == cudaErrorMemoryAllocation);
  }
}

TEST_CASE("a launch that the driver rejects is reported once, and not tried in another shape") {
  fake::start_on(0);
  fake::self().fail_launches = cudaErrorInvalidResourceHandle;
  const lf::status outcome = lf::try_launch(fake::new_kernel(16), lf::exact(3, 64), nullptr);
  check_refused(outcome, lf::reason::cuda_failure, {"sample", "3 blocks of 64 threads"});
  CHECK(outcome.cuda_error() == cudaErrorInvalidResourceHandle);
  CHECK(fake::self().attempts == 1);
  CHECK(cudaPeekAtLastError() == cudaSuccess);
}

TEST_CASE("leave_pending prints a failure, and hands it to cudaGetLastError") {
  fake::start_on(0);
  const void* const kernel = fake::new_kernel(16);
  const auto launch = [&](int threads) {
    return stderr_of(
        [&] { lf::leave_pending(lf::try_launch(kernel, lf::exact(1, threads), nullptr)); });
  };
  CHECK(launch(64).empty());
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK_THAT(launch(2048), contains("2048"));
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  fake::self().pending = cudaErrorMemoryAllocation;
  launch(2048);
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
}

TEST_CASE("enqueue converts as <<<>>> does, and leaves CUDA's own error") {
  fake::start_on(fake::px2_integrated);
  static int received = 0;
  void (*const kernel)(unsigned char, char*) = [](unsigned char low, char*) { received = low; };
  fake::kernel_info info;
  info.resources.registers = 48;
  fake::add_function(kernel, info);
  int too_large = 256 + 7;
  const auto error_of = [&](const lf::work& what, const char* words) {
    const std::string said = stderr_of([&] {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
      lf::enqueue(kernel, what, nullptr, too_large, nullptr);
#pragma GCC diagnostic pop
    });
    CHECK_THAT(said, contains(words));
    return cudaGetLastError();
  };
  CHECK(error_of(lf::split(2, 1024), "") == cudaSuccess);
  CHECK(received == 7);
  CHECK(error_of(lf::exact(2, 1024), "48 registers") == cudaErrorLaunchOutOfResources);
  CHECK(error_of(lf::split(0, 64), "") == cudaErrorInvalidValue);
  CHECK(error_of(lf::cover(0), "") == cudaSuccess);
  CHECK(error_of(lf::cover(-1), "negative") == cudaErrorInvalidValue);
  fake::self().fail_launches = cudaErrorInvalidResourceHandle;
  CHECK(error_of(lf::exact(2, 64), "did not launch") == cudaErrorInvalidResourceHandle);
}

TEST_CASE("a sticky fault is reported as earlier, cold or warm") {
  fake::start_on(0);
  const void* const warm = fake::new_kernel(16);
  lf::launch(warm, lf::cover(1), nullptr);
  fake::self().fail_launches = cudaErrorIllegalAddress;
  check_refused(lf::try_launch(warm, lf::cover(1), nullptr), lf::reason::earlier_fault,
                {"earlier work", "cudaErrorIllegalAddress"});
  fake::self().fail_everything = cudaErrorIllegalAddress;
  check_refused(lf::try_plan(fake::new_kernel(16), lf::cover(1)), lf::reason::earlier_fault);
}

TEST_CASE("a kernel with no code for this GPU names its sm_ and what to compile") {
  fake::kernel_info info;
  info.gpu_without_code = fake::px2_integrated;
  const void* const kernel = fake::new_kernel(info);
  fake::start_on(fake::px2_integrated);
  check_refused(lf::try_launch(kernel, lf::cover(1).named("scale"), nullptr),
                lf::reason::no_kernel_code,
                {"scale", "sm_62", "-gencode arch=compute_62,code=sm_62"});
  CHECK_THROWS_AS(lf::max_block(kernel), lf::error);
  CHECK(cudaPeekAtLastError() == cudaSuccess);
  fake::start_on(fake::px2_discrete);
  CHECK(lf::max_block(kernel) == 1024);
}

TEST_CASE("a pointer that is no kernel is refused") {
  fake::start_on(0);
  const int not_a_kernel = 0;
  check_refused(lf::try_max_block(&not_a_kernel), lf::reason::no_kernel_code, {"__global__"});
  void (*const null_kernel)() = nullptr;
  check_refused(lf::try_launch(null_kernel, lf::cover(1), nullptr), lf::reason::invalid_argument,
                {"null"});
}

TEST_CASE("a failure is not cached") {
  fake::start_on(9);
  const void* const kernel = fake::new_kernel(16);
  fake::self().fail_everything = cudaErrorNoDevice;
  check_refused(lf::try_device(9), lf::reason::no_device);
  check_refused(lf::try_launch(kernel, lf::cover(1), nullptr), lf::reason::no_device, {"driver"});
  fake::start_on(9);
  require_ok(lf::try_launch(kernel, lf::cover(1), nullptr));

  static const char later = 0;
  CHECK_FALSE(lf::try_max_block(&later).ok());
  fake::add_kernel(&later, {});
  CHECK(lf::max_block(&later) == 1024);
}

TEST_CASE("an error carries the status's reason and CUDA error") {
  fake::start_on(0);
  fake::self().fail_launches = cudaErrorNotPermitted;
  try {
    lf::launch(fake::new_kernel(16), lf::cover(1), nullptr);
    FAIL("nothing was thrown");
  } catch (const lf::error& thrown) {
    CHECK(thrown.code() == lf::reason::cuda_failure);
    CHECK(thrown.cuda_error() == cudaErrorNotPermitted);
  }
}
