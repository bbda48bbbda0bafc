// Makes the kernels known to the test-only runtime. Each file of them does so before main, and a
// kernel that none has listed fails to launch.
#pragma once

#include "tests/simulated/scheduler.hpp"

namespace simulated {

/// Also makes the H100 current. Without sm_90a, the Hopper kernels have a compiled-out body's
/// bounds.
void add_matrix_kernels(bool has_sm_90a);

/// The kernel of the GEMM variant that was launched last.
const void* last_variant();

/// Of the other kernels.
inline const void*& last_kernel() {
  static const void* kernel = nullptr;
  return kernel;
}

template <class... Parameters>
void add_kernel(void (*kernel)(Parameters...), int max_threads) {
  const void* const address = launchfit::kernel_handle(kernel).address();
  fake::kernel_info info;
  info.resources.registers = 64;
  info.resources.max_threads = max_threads;
  info.run = [kernel, address](void** arguments) {
    last_kernel() = address;
    run_grid(fake::self().last,
             [&] { fake::call(kernel, arguments, std::index_sequence_for<Parameters...>{}); });
  };
  fake::add_kernel(address, info);
}

template <class... Kernels>
void add_kernels(int max_threads, Kernels... kernels) {
  (void)std::initializer_list<int>{(add_kernel(kernels, max_threads), 0)...};
}

}  // namespace simulated
