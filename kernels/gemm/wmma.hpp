// CUDA's warp-level matrix functions, with a fast load from shared memory for both 16-bit types.
#pragma once

#include <mma.h>

#include <cstring>

#include "kernels/common/elements.hpp"
#include "kernels/common/shared_copies.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

namespace wmma = nvcuda::wmma;

template <class Fragment>
__device__ void load_shared(Fragment& into, const __half* corner, int pitch) {
  wmma::load_matrix_sync(into, corner, static_cast<unsigned>(pitch));
}

#if LAUNCHFIT_HAS_BFLOAT16 && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800)
// For bfloat16, load_matrix_sync loses track of the address space, and takes four generic loads
// where one ldmatrix would do. This is the same instruction, told that the memory is shared.
#define LAUNCHFIT_LOAD_SHARED(use, order)                                                       \
  __device__ inline void load_shared(                                                           \
      wmma::fragment<wmma::matrix_##use, 16, 16, 16, __nv_bfloat16, wmma::order##_major>& into, \
      const __nv_bfloat16* corner, int pitch) {                                                 \
    unsigned words[4];                                                                          \
    asm volatile("wmma.load." #use ".sync.aligned." #order                                      \
                 ".m16n16k16.shared.bf16 {%0, %1, %2, %3}, [%4], %5;"                           \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])               \
                 : "r"(shared_address(corner)), "r"(pitch)                                      \
                 : "memory");                                                                   \
    memcpy(static_cast<void*>(into.x), words, sizeof words);                                    \
  }
LAUNCHFIT_LOAD_SHARED(a, row)
LAUNCHFIT_LOAD_SHARED(a, col)
LAUNCHFIT_LOAD_SHARED(b, row)
LAUNCHFIT_LOAD_SHARED(b, col)
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
