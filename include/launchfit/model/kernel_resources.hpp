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
};

/// Checks hand-made resources, and names the first field that no kernel could have.
LAUNCHFIT_NODISCARD inline status validate(const kernel_resources& kernel) {
  const int least = kernel.cluster == dims{0, 0, 0} ? 0 : 1;
  return detail::check_ranges(
      "The kernel", {{"registers", kernel.registers, 0, detail::most_registers_per_thread},
                     {"static_shared", kernel.static_shared, 0, INT32_MAX},
                     {"barriers", kernel.barriers, 0, 16},
                     {"max_threads", kernel.max_threads, 1, detail::most_threads_per_block},
                     {"compiled_sm", kernel.compiled_sm, 0, 999},
                     {"cluster.x", kernel.cluster.x, least, UINT16_MAX},
                     {"cluster.y", kernel.cluster.y, least, UINT16_MAX},
                     {"cluster.z", kernel.cluster.z, least, UINT16_MAX}});
}

LAUNCHFIT_END_NAMESPACE
