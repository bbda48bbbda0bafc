// Ways to shared memory: by its own 32-bit addresses, and by sm_80's asynchronous copies.
#pragma once

#include <launchfit/runtime/toolkit.hpp>

#include "kernels/common/ptx.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

#if LAUNCHFIT_HAS_ASYNC_COPIES
__device__ inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

/// By 32-bit addresses, a row's offset can stay in a uniform register and cost no addition.
template <class Bits>
__device__ Bits load_shared(unsigned address);

template <>
__device__ inline unsigned short load_shared(unsigned address) {
  unsigned short bits;
  asm volatile("ld.shared.u16 %0, [%1];" : "=h"(bits) : "r"(address));
  return bits;
}

template <>
__device__ inline unsigned load_shared(unsigned address) {
  unsigned bits;
  asm volatile("ld.shared.u32 %0, [%1];" : "=r"(bits) : "r"(address));
  return bits;
}

/// Stores the low `Size` bytes.
template <int Size>
__device__ void store_shared(unsigned address, unsigned bits) {
  if (Size == 2) {  // NOLINT(bugprone-branch-clone): it does not compare the asm.
    asm volatile("st.shared.u16 [%0], %1;" ::"r"(address), "r"(bits));
  } else {
    asm volatile("st.shared.u32 [%0], %1;" ::"r"(address), "r"(bits));
  }
}

/// One instruction. The compiler may split an assignment, to share its parts with another branch.
__device__ inline void store_shared(void* to, uint4 bits) {
  asm volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(to)), "r"(bits.x),
               "r"(bits.y), "r"(bits.z), "r"(bits.w)
               : "memory");
}

/// If it is `wanted`, starts copying `Size` aligned bytes. Only 16 at a time can bypass the L1.
template <int Size>
__device__ void copy_async(void* to, const void* from, bool wanted) {
  if (Size == 16) {
    asm volatile(
        "{\n.reg .pred wanted;\nsetp.ne.b32 wanted, %2, 0;\n"
        "@wanted cp.async.cg.shared.global [%0], [%1], 16;\n}" ::"r"(shared_address(to)),
        "l"(from), "r"(wanted ? 1 : 0)
        : "memory");
  } else {
    asm volatile(
        "{\n.reg .pred wanted;\nsetp.ne.b32 wanted, %2, 0;\n"
        "@wanted cp.async.ca.shared.global [%0], [%1], %3;\n}" ::"r"(shared_address(to)),
        "l"(from), "r"(wanted ? 1 : 0), "n"(Size)
        : "memory");
  }
}

__device__ inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Waits for all but the latest `Pending` of this thread's groups.
template <int Pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}
#else
__device__ inline void store_shared(void* to, uint4 bits) { *static_cast<uint4*>(to) = bits; }
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
