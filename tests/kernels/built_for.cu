#include "support/cuda.hpp"
#include "tests/kernels/built_for.hpp"

namespace {
__global__ void compiled_like_the_kernels() {}
}  // namespace

built_code built_for() {
  cudaFuncAttributes attributes{};
  support::check(cudaFuncGetAttributes(&attributes, compiled_like_the_kernels));
#ifdef LAUNCHFIT_BUILT_FOR_SM_90A
  return {attributes.ptxVersion, true};
#else
  return {attributes.ptxVersion, false};
#endif
}
