// What all the kernels need beyond C++. The CPU simulator has a file of its own in place of this.
#pragma once

#include <cuda_runtime.h>

#include <launchfit/model/config.hpp>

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

/// The same number. Otherwise the compiler may compute it again at every use.
__device__ inline unsigned opaque(unsigned number) {
  asm volatile("" : "+r"(number));
  return number;
}

/// Starts a cache line on its way from memory, without taking a register or waiting.
__device__ inline void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Stores 16 aligned bytes, which go first when the caches need room.
__device__ inline void store_streaming(void* address, uint4 bits) {
  asm("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(bits.x), "r"(bits.y),
      "r"(bits.z), "r"(bits.w)
      : "memory");
}

/// A kernel that is launched `overlapped` calls this before it touches global memory.
__device__ inline void wait_for_kernel_ahead() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// Once every block has said so, an overlapped kernel behind this one may be set up.
__device__ inline void admit_kernel_behind() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
