// What a kernel uses, as far as launching is concerned.
#pragma once

#include <cstdint>
#include <launchfit/model/device_limits.hpp>

LAUNCHFIT_BEGIN_NAMESPACE

/// The figures that `nvcc -Xptxas -v` prints. They belong to one compiler and one architecture.
struct kernel_resources {
  int registers = 0;               ///< Per thread.
  std::int64_t static_shared = 0;  ///< Bytes per block.
  int barriers = 1;                ///< Named barriers per block; __syncthreads() is one.
  int max_threads = 1024;          ///< The launch bounds, or 1024 without any.
  int compiled_sm = 0;             ///< The code's __CUDA_ARCH__ / 10, or 0 if unknown.
  dims cluster{0, 0, 0};           ///< Its __cluster_dims__, or all 0 without any.
  int max_cluster_blocks = 8;      ///< Less under launch bounds, more with non-portable sizes.
  dims required_block{0, 0, 0};    ///< Its __block_size__ or .reqntid, or all 0 without any.
  std::int64_t stack_bytes = 0;    ///< Per thread.
};

/// Checks hand-made resources, and names the first field that no kernel could have.
LAUNCHFIT_NODISCARD inline status validate(const kernel_resources& kernel) {
  const int least = kernel.cluster == dims{0, 0, 0} ? 0 : 1;
  const dims block = kernel.required_block;
  const int fewest = block == dims{0, 0, 0} ? 0 : 1;
  return detail::check_ranges(
      "The kernel", {{"registers", kernel.registers, 0, detail::max_registers_per_thread},
                     {"static_shared", kernel.static_shared, 0, INT32_MAX},
                     {"barriers", kernel.barriers, 0, 16},
                     {"max_threads", kernel.max_threads, 1, detail::max_threads_per_block},
                     {"compiled_sm", kernel.compiled_sm, 0, 999},
                     {"cluster.x", kernel.cluster.x, least, UINT16_MAX},
                     {"cluster.y", kernel.cluster.y, least, UINT16_MAX},
                     {"cluster.z", kernel.cluster.z, least, UINT16_MAX},
                     {"max_cluster_blocks", kernel.max_cluster_blocks, 1, UINT16_MAX},
                     {"required_block.x", block.x, fewest, detail::max_block_threads_on(0)},
                     {"required_block.y", block.y, fewest, detail::max_block_threads_on(1)},
                     {"required_block.z", block.z, fewest, detail::max_block_threads_on(2)},
                     {"stack_bytes", kernel.stack_bytes, 0, UINT32_MAX}});
}

LAUNCHFIT_END_NAMESPACE
