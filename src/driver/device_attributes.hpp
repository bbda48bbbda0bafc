// A GPU's limits, as CUDA's driver gives them. It takes no toolkit, so it works with any driver.
#pragma once

#include <launchfit/model/device_limits.hpp>

namespace cuda_driver {

constexpr const char* driver_name = "libcuda.so.1";

constexpr int CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK = 8;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK = 12;
constexpr int CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16;
constexpr int CU_DEVICE_ATTRIBUTE_INTEGRATED = 18;
constexpr int CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE = 38;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR = 39;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75;
constexpr int CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR = 81;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR = 82;
constexpr int CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH = 95;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN = 97;
constexpr int CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR = 106;
constexpr int CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK = 111;

/// `ask(attribute)` gives 0 for one that an old driver lacks. The name is left empty.
template <class Ask>
launchfit::device_limits limits_by(Ask ask) {
  const auto read = [&](int attribute, int otherwise) {
    const int value = ask(attribute);
    return value > 0 ? value : otherwise;
  };
  launchfit::device_limits gpu;
  gpu.source = launchfit::limits_source::live;
  gpu.sm = 10 * read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0) +
           read(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
  gpu.sm_count = read(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 1);
  gpu.registers_per_block =
      read(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, gpu.registers_per_block);
  gpu.registers_per_sm =
      read(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, gpu.registers_per_sm);
  gpu.max_threads_per_block =
      read(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, gpu.max_threads_per_block);
  gpu.max_threads_per_sm =
      read(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, gpu.max_threads_per_sm);
  gpu.max_blocks_per_sm = read(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR,
                               gpu.sm < 50 || gpu.sm == 75 ? 16 : 32);
  gpu.shared_bytes_per_block =
      read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, gpu.shared_bytes_per_block);
  gpu.shared_bytes_opt_in =
      read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, gpu.shared_bytes_per_block);
  gpu.shared_bytes_per_sm =
      read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, gpu.shared_bytes_per_sm);
  gpu.shared_bytes_reserved = read(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 0);
  gpu.integrated = ask(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
  gpu.cooperative_launch = ask(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0
                               ? launchfit::support::yes
                               : launchfit::support::no;
  gpu.l2_bytes = ask(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  return gpu;
}

}  // namespace cuda_driver
