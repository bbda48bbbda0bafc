// sm_80's matrix instructions, which a warp issues together: ldmatrix and mma.sync.
//
// Both work on squares of 8 lines, each a quarter of which a lane holds as one word: lane i has the
// (i % 4)th word of line i / 4. A word is two 16-bit elements, or one double.
#pragma once

#include "kernels/common/elements.hpp"
#include "kernels/common/shared_copies.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Loads four squares of 16-bit elements from shared memory, each `Transposed` if asked. Lane i
/// gives the address of line i % 8 of square i / 8.
template <bool Transposed>
__device__ void load_squares(unsigned (&words)[4], const void* line) {
  if (Transposed) {  // NOLINT(bugprone-branch-clone): the instructions differ.
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared_address(line))
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared_address(line))
                 : "memory");
  }
}

// `multiply_squares` adds 16 rows of A times 8 columns of B, two squares deep along k, to the sums.
// A's squares go down and then along k. Lane i has the sums in row i / 4 of the upper and then the
// lower 8, and in column 2 (i % 4) and the next.

#define LAUNCHFIT_MULTIPLY_SQUARES(Element, type)                                       \
  __device__ inline void multiply_squares(const Element* /*type*/, float (&sums)[4],    \
                                          const unsigned (&a)[4], const unsigned* b) {  \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." #type "." #type               \
                 ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])           \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));   \
  }
LAUNCHFIT_MULTIPLY_SQUARES(__half, f16)
LAUNCHFIT_MULTIPLY_SQUARES(__nv_bfloat16, bf16)

/// Doubles go one square deep. sm_90 needs both of A's in one instruction to reach its full rate.
__device__ inline void multiply_squares(const double* /*type*/, double (&sums)[4],
                                        const double (&a)[2], const double* b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
      " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#else
  asm volatile(
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};\n"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#endif
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
