// What the matrix kernels need beyond C++: shared memory, traps, and sm_80's asynchronous copies.
#pragma once

#include <cuda_runtime.h>

#include <launchfit/runtime/toolkit.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The architecture that this pass of the compiler is for. The host's pass sees every body.
#ifdef __CUDA_ARCH__
constexpr int this_sm = __CUDA_ARCH__ / 10;
#else
constexpr int this_sm = 1000;
#endif

template <class Layout>
__device__ Layout& shared_memory() {
  extern __shared__ __align__(1024) unsigned char dynamic_shared_memory[];
  return *reinterpret_cast<Layout*>(dynamic_shared_memory);
}

/// Ends the launch with an error, where a compiled-out body would pass for success.
__device__ inline void trap() { asm volatile("trap;"); }

/// The same pointer, with its origin hidden. Otherwise the compiler may keep an offset in registers
/// for each element that a loop reads through it.
template <class T>
__device__ T* opaque(T* pointer) {
  asm("" : "+l"(pointer));
  return pointer;
}

#if LAUNCHFIT_HAS_ASYNC_COPIES
__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// Starts filling `Size` aligned bytes of shared memory: `bytes` from global memory, and then
/// zeros. Only 16 at a time can bypass the L1 cache.
template <int Size>
__device__ void copy_async(void* to, const void* from, int bytes) {
  if (Size == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)),
                 "l"(from), "r"(bytes)
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared_address(to)),
                 "l"(from), "n"(Size), "r"(bytes)
                 : "memory");
  }
}

__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Waits for all but the latest `Pending` of this thread's groups.
template <int Pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
