#include "tests/gpu/harness.hpp"
#include "tests/gpu/heavy_kernel.hpp"
#include "tests/gpu/real_gpu.hpp"

namespace {

template <int Bytes>
__global__ void with_static_shared(unsigned* out, int n, int /*rounds*/) {
  __shared__ unsigned char bytes[Bytes];
  bytes[threadIdx.x % Bytes] = static_cast<unsigned char>(n);
  __syncthreads();
  if (n > 0) *out = bytes[n % Bytes];
}

__global__ void __launch_bounds__(200) bounded(unsigned* out, int n, int /*rounds*/) {
  if (n > 0) *out = 0;
}

std::vector<heavy_kernel> unlike_kernels() {
  return {heavy<2>,
          heavy<28>,
          heavy<36>,
          heavy<44>,
          heavy<58>,
          heavy<62>,
          heavy<76>,
          heavy<90>,
          heavy<110>,
          heavy<140>,
          heavy<180>,
          heavy<240>,
          with_static_shared<16>,
          with_static_shared<20001>,
          bounded};
}

}  // namespace

TEST_CASE("the model equals the driver's occupancy") {
  NEED_GPU();
  const lf::device_limits& gpu = real_gpu();
  require_ok(lf::validate(gpu));
  for (const heavy_kernel kernel : unlike_kernels()) {
    const lf::kernel_resources resources = lf::resources(kernel);
    const int most = gpu.shared_bytes_opt_in - static_cast<int>(resources.static_shared);
    support::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
    for (int threads = 32; threads <= resources.max_threads; threads += 32) {
      for (int shared = most + 1; shared >= 0; shared = shared > most ? most : shared * 4 / 5 - 1) {
        int driver = -1;
        support::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &driver, kernel, threads, static_cast<std::size_t>(shared)));
        CAPTURE(resources.registers, resources.static_shared, threads, shared);
        REQUIRE(lf::blocks_per_sm(gpu, resources, threads, shared) == driver);
      }
    }
  }
}

TEST_CASE("max_block launches, and one thread more does not") {
  NEED_GPU();
  const bool emulated = lf::device().source == lf::limits_source::emulated;
  for (const heavy_kernel kernel : unlike_kernels()) {
    const int most = lf::max_block(kernel);
    CAPTURE(lf::resources(kernel).registers, most);
    CHECK(most == lf::max_block(lf::device(), lf::resources(kernel)));
    require_ok(lf::try_launch(kernel, lf::exact(1, most), nullptr, nullptr, 0, 0));
    CHECK_FALSE(lf::try_launch(kernel, lf::exact(1, most + 1), nullptr, nullptr, 0, 0).ok());
    if (emulated) continue;
    kernel<<<1, static_cast<unsigned>(most) + 1>>>(nullptr, 0, 0);
    CHECK(cudaGetLastError() != cudaSuccess);
  }
  CHECK(lf::max_block(bounded) == 200);
  CHECK(lf::resources(bounded).max_threads == 200);
  CHECK(lf::resources(heavy<240>).max_threads == 1024);
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
}
