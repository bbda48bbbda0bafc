// NVIDIA's own occupancy calculator, as an oracle that shares no code with our model.
#pragma once

#include <cuda_occupancy.h>

#include <launchfit/model/kernel_resources.hpp>

/// Resident blocks per SM with the shared-memory limit at `max_dynamic_bytes`, ignoring launch
/// bounds as the driver does; -1 if this toolkit does not know the GPU.
inline int nvidia_blocks_per_sm(const launchfit::device_limits& gpu,
                                const launchfit::kernel_resources& kernel, int threads,
                                std::size_t dynamic_bytes, std::size_t max_dynamic_bytes) {
  cudaOccDeviceProp device;
  device.computeMajor = gpu.sm / 10;
  device.computeMinor = gpu.sm % 10;
  device.maxThreadsPerBlock = gpu.max_threads_per_block;
  device.maxThreadsPerMultiprocessor = gpu.max_threads_per_sm;
  device.regsPerBlock = gpu.registers_per_block;
  device.regsPerMultiprocessor = gpu.registers_per_sm;
  device.warpSize = 32;
  device.numSms = gpu.sm_count;
  device.sharedMemPerBlock = static_cast<std::size_t>(gpu.shared_bytes_per_block);
  device.sharedMemPerMultiprocessor = static_cast<std::size_t>(gpu.shared_bytes_per_sm);
  device.sharedMemPerBlockOptin = static_cast<std::size_t>(gpu.shared_bytes_opt_in);
  device.reservedSharedMemPerBlock = static_cast<std::size_t>(gpu.shared_bytes_reserved);

  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = kernel.max_threads;
  function.numRegs = kernel.registers;
  function.sharedSizeBytes = static_cast<std::size_t>(kernel.static_shared);
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = max_dynamic_bytes;
  function.numBlockBarriers = kernel.barriers;

  const cudaOccDeviceState state;
  cudaOccResult result{};
  const cudaOccError code = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function,
                                                                    &state, threads, dynamic_bytes);
  return code == CUDA_OCC_SUCCESS ? result.activeBlocksPerMultiprocessor : -1;
}
