// CI links this to the runtime of CUDA 9.2, with errors numbered as they were then. The driver is
// the functions below, which fail as they are told to.
#include <cstdio>
#include <launchfit/driver.hpp>
#include <utility>

namespace {
CUresult launch_result = CUDA_SUCCESS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, CUstream, void**, void**) {
  return launch_result;
}

CUresult cuLaunchCooperativeKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,
                                   unsigned, unsigned, CUstream, void**) {
  return launch_result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main() {
  const std::pair<CUresult, std::string> expected[] = {
      {CUDA_ERROR_INVALID_VALUE, "cudaErrorInvalidValue"},
      {CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "cudaErrorLaunchOutOfResources"},
      {CUDA_ERROR_NO_BINARY_FOR_GPU, "cudaErrorNoKernelImageForDevice"},
      {CUDA_ERROR_INVALID_HANDLE, "cudaErrorInvalidResourceHandle"},
      {CUDA_ERROR_ILLEGAL_ADDRESS, "faulted with cudaErrorIllegalAddress"},
      {CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, "cudaErrorUnknown"}};
  int wrong = 0;
  for (const auto& each : expected) {
    launch_result = each.first;
    const cudaError_t code = launchfit::detail::driver_calls::launch(nullptr, {}, nullptr);
    const std::string message = launchfit::detail::cuda_failure("It failed", code).message();
    if (message.find(each.second) != std::string::npos) continue;
    std::printf("Expected %s in: %s\n", each.second.c_str(), message.c_str());
    ++wrong;
  }
  return wrong;
}
