// One program whose files were compiled with unlike flags.
#include "tests/gpu/capture.hpp"
#include "tests/gpu/harness.hpp"
#include "tests/gpu/heavy_kernel.hpp"
#include "tests/gpu/real_gpu.hpp"

heavy_kernel debug_build_of_heavy_70();
const void* kernel_without_code();
lf::status launch_on_per_thread_default(heavy_kernel kernel, unsigned* out);
lf::status upsample_on_per_thread_default(const float* in, float* out);

TEST_CASE("one kernel built with -O3 and with -G launches both ways, and agrees") {
  NEED_GPU();
  const int n = 20000;
  const device_buffer<unsigned> optimised(n, 1);
  const device_buffer<unsigned> debug(n, 2);
  CHECK(lf::resources(heavy<70>).registers != lf::resources(debug_build_of_heavy_70()).registers);
  lf::launch(heavy<70>, lf::cover(n), nullptr, optimised.data(), n, 2);
  lf::launch(debug_build_of_heavy_70(), lf::cover(n), nullptr, debug.data(), n, 2);
  CHECK((optimised.to_host() == debug.to_host()));
}

TEST_CASE("a kernel with no code for this GPU names its sm_ and what to compile") {
  NEED_GPU();
  const std::string sm = std::to_string(real_gpu().sm);
  check_refused(lf::try_launch(kernel_without_code(), lf::cover(1), nullptr),
                lf::reason::no_kernel_code, {"sm_" + sm, "arch=compute_" + sm});
  CHECK_FALSE(lf::try_max_block(kernel_without_code()).ok());
  CHECK(cudaGetLastError() == cudaSuccess);
}

#if LAUNCHFIT_HAS_CAPTURE_MODES
TEST_CASE("each file launches on its own default stream") {
  NEED_GPU();
  const device_buffer<unsigned> out(1);
  const device_buffer<float> pixels(5);
  const captured_graph theirs(cudaStreamPerThread, [&] {
    require_ok(launch_on_per_thread_default(heavy<2>, out.data()));
    require_ok(upsample_on_per_thread_default(pixels.data(), pixels.data() + 1));
  });
  CHECK(theirs.nodes() == 2);

  // This file's default stream is the legacy one, which may not be used during such a capture.
  support::check(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  const lf::status ours = lf::try_launch(heavy<2>, lf::cover(1), nullptr, out.data(), 1, 1);
  cudaGraph_t graph = nullptr;
  (void)cudaStreamEndCapture(cudaStreamPerThread, &graph);
  (void)cudaGetLastError();
  CHECK(ours.cuda_error() == cudaErrorStreamCaptureImplicit);
}
#endif
