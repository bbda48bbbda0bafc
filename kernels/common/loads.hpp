// The ways to read global memory that the kernel does not write.
#pragma once

#include <cuda_runtime.h>

#include <launchfit/model/config.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

enum class load_kind {
  /// From sm_90 on, a kernel may start while the one ahead still writes its input. The read-only
  /// cache is only for data that stays the same from a kernel's start, so there it is not used.
  input,
  read_only,  ///< Always through that cache, for a kernel that is never launched `overlapped`.
  once,       ///< What is read goes first when the caches need room.
};

template <load_kind How = load_kind::input, class Bits>
__device__ Bits load_bits(const Bits* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if (How == load_kind::input) {
    __builtin_assume(__isGlobal(from));
    return *from;
  }
#endif
  return How == load_kind::once ? __ldcs(from) : __ldg(from);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
