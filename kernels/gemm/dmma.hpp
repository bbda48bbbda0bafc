// The matrix instruction for doubles, from sm_80 on: 16 x 4 times 4 x 8.
#pragma once

#include "kernels/common/warps.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// A lane's part of 8 rows of A or columns of B, at 4 steps of k.
struct double_fragment {
  double own;

  __device__ static double_fragment load(const double* corner, int line_step, int k_step) {
    return {corner[lane() / 4 * line_step + lane() % 4 * k_step]};
  }
};

/// A lane's sums are in row lane / 4 of the upper and then the lower 8, and in column 2 (lane % 4)
/// and the next. sm_90 needs both halves in one instruction to reach its full rate.
__device__ inline void multiply_doubles(double (&sums)[4], double_fragment upper,
                                        double_fragment lower, double_fragment right) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
      " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(upper.own), "d"(lower.own), "d"(right.own));
#else
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%4}, {%6}, {%0, %1};\n"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2, %3}, {%5}, {%6}, {%2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(upper.own), "d"(lower.own), "d"(right.own));
#endif
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
