// Two questions that every program here asks of CUDA. They are no part of the library.
#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace support {

inline void check(cudaError_t code) {
  if (code == cudaSuccess) return;
  throw std::runtime_error(std::string("CUDA error: ") + cudaGetErrorString(code));
}

/// Empty if there is a GPU to run on.
inline std::string why_no_gpu() {
  int count = 0;
  const cudaError_t code = cudaGetDeviceCount(&count);
  if (code == cudaSuccess && count > 0) return "";
  return code == cudaErrorInsufficientDriver ? "the NVIDIA driver is missing or too old"
                                             : cudaGetErrorString(code);
}

}  // namespace support
