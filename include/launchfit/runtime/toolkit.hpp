// Every use of a CUDA feature newer than 9.2, the DRIVE PX2's toolkit.
#pragma once

#include <launchfit/model/device_limits.hpp>
#include <launchfit/runtime/config.hpp>

// Define it lower to use only what an older toolkit has.
#ifndef LAUNCHFIT_CUDART_VERSION
#define LAUNCHFIT_CUDART_VERSION CUDART_VERSION
#endif

#define LAUNCHFIT_HAS_BFLOAT16 (LAUNCHFIT_CUDART_VERSION >= 11000)

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline void read_newer_limits(const cudaDeviceProp& properties, device_limits& gpu) {
#if LAUNCHFIT_CUDART_VERSION >= 11000
  gpu.max_blocks_per_sm = properties.maxBlocksPerMultiProcessor;
  gpu.shared_bytes_reserved = static_cast<int>(properties.reservedSharedMemPerBlock);
#else
  // Right for every GPU that these toolkits compile for.
  gpu.max_blocks_per_sm = properties.major == 3 || gpu.sm == 75 ? 16 : 32;
  gpu.shared_bytes_reserved = 0;
#endif
}

/// Leaves `mangled` alone where the runtime has no names.
inline cudaError_t read_kernel_name(const void* kernel, const char*& mangled) {
#if LAUNCHFIT_CUDART_VERSION >= 12030
  // An older driver would fail the call, and so replace an error that the caller has not yet read.
  int driver = 0;
  const cudaError_t code = cudaDriverGetVersion(&driver);
  return code == cudaSuccess && driver >= 12030 ? cudaFuncGetName(&mangled, kernel) : code;
#else
  (void)kernel;
  (void)mangled;
  return cudaSuccess;
#endif
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
