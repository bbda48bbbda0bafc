// Whether the current GPU can reach what a pointer points to.
#pragma once

#include <cstdint>
#include <launchfit/runtime/cuda_errors.hpp>
#include <launchfit/runtime/toolkit.hpp>

#ifdef __unix__
#include <unistd.h>
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

struct reach {
  enum verdict_type { reachable, host_memory, needs_device_alias, other_gpu, no_memory };

  verdict_type verdict;
  int device = -1;  ///< The other GPU.
};

/// The operating system says so without a signal. Where it cannot be asked, the answer is yes.
inline bool host_can_read(const void* pointer) {
#ifdef __unix__
  int ends[2] = {};
  if (pipe(ends) != 0) return true;
  const bool readable = write(ends[1], pointer, 1) == 1;
  close(ends[0]);
  close(ends[1]);
  return readable;
#else
  return pointer != nullptr;
#endif
}

LAUNCHFIT_COLD inline reach reach_of(const void* pointer, int device) {
  if (pointer == nullptr) return {reach::reachable};
  const pending_error_guard guarded;
  cudaPointerAttributes attributes{};
  // Before CUDA 11, memory that CUDA does not know fails the call.
  bool known = guarded(cudaPointerGetAttributes(&attributes, pointer)) == cudaSuccess;
#if LAUNCHFIT_HAS_POINTER_TYPES
  known = known && attributes.type != cudaMemoryTypeUnregistered;
#endif
  if (known && attributes.devicePointer == pointer) return {reach::reachable};
  if (known && attributes.hostPointer == nullptr) {
    return {attributes.device == device ? reach::reachable : reach::other_gpu, attributes.device};
  }
  if (!known && !host_can_read(pointer)) return {reach::no_memory};

  int pageable = 0;
  guarded(cudaDeviceGetAttribute(&pageable, cudaDevAttrPageableMemoryAccess, device));
  if (pageable != 0) return {reach::reachable};
  return {known ? reach::needs_device_alias : reach::host_memory};
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
