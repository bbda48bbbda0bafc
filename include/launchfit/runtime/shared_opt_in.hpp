// Lets a kernel use more than 48 KB of shared memory.
#pragma once

#include <launchfit/runtime/kernel_cache.hpp>

// From this version on, threads need no library beyond libc.
#if defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234
#include <pthread.h>
#define LAUNCHFIT_HAS_THREADS 1
#else
#define LAUNCHFIT_HAS_THREADS 0
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline cudaError_t set_shared_limit(const kernel_entry& entry) {
  return entry.calls.set_shared_limit(entry.key.kernel, entry.shared_ceiling);
}

/// In CUDA 13.0, cudaFuncSetAttribute clears the calling thread's pending error even when it
/// succeeds. So if the caller has one to read, another thread makes the call.
inline cudaError_t set_shared_limit_keeping_error(const kernel_entry& entry) {
#if LAUNCHFIT_HAS_THREADS
  struct errand {
    const kernel_entry* entry;
    cudaError_t code;
  } task{&entry, cudaSuccess};
  const auto run = [](void* given) -> void* {
    errand& mine = *static_cast<errand*>(given);
    mine.code = cudaSetDevice(mine.entry->key.device);
    if (mine.code == cudaSuccess) mine.code = set_shared_limit(*mine.entry);
    return nullptr;
  };
  pthread_t thread{};
  if (cudaPeekAtLastError() != cudaSuccess && pthread_create(&thread, nullptr, run, &task) == 0) {
    pthread_join(thread, nullptr);
    return task.code;
  }
#endif
  return set_shared_limit(entry);
}

/// Raises the kernel's limit straight to the GPU's. The limit reserves nothing, and since every
/// thread and every copy of launchfit writes the same value, none can lower what another needs.
LAUNCHFIT_COLD inline cudaError_t raise_shared_limit(kernel_entry& entry) {
  const pending_error_guard guarded;
  const cudaError_t code = guarded(set_shared_limit_keeping_error(entry));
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
