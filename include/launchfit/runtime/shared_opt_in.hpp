// Lets a kernel use more than 48 KB of shared memory.
#pragma once

#include <launchfit/runtime/kernel_cache.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Raises the kernel's limit straight to the GPU's. The limit reserves nothing, and since every
/// thread and every copy of launchfit writes the same value, none can lower what another needs.
LAUNCHFIT_COLD inline cudaError_t raise_shared_limit(kernel_entry& entry) {
  const pending_error_guard guarded;
  const cudaError_t code = guarded(cudaFuncSetAttribute(
      entry.key.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, entry.shared_ceiling));
  if (code == cudaSuccess)
    entry.shared_allowed.store(entry.shared_ceiling, std::memory_order_release);
  return code;
}

inline cudaError_t allow_shared(kernel_entry& entry, std::int64_t bytes) {
  const bool allowed = bytes <= entry.shared_allowed.load(std::memory_order_acquire);
  return allowed ? cudaSuccess : raise_shared_limit(entry);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
