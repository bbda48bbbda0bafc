// sm_90a's matrix instruction. Four warps issue it together, and it runs on while they continue.
#pragma once

#include <cstdint>

#include "kernels/common/elements.hpp"
#include "kernels/common/shared_copies.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Orders the warp's own use of the sums before the multiplications that follow.
__device__ inline void begin_multiplies() {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void commit_multiplies() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Waits for all but the latest `Pending` groups.
template <int Pending>
__device__ void wait_for_multiplies() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// Keeps the compiler from moving a use of the sums across this point.
template <int Count>
__device__ void pin(float (&sums)[Count]) {
#pragma unroll
  for (int i = 0; i < Count; ++i) asm volatile("" : "+f"(sums[i])::"memory");
}

// The instruction names every register that holds a sum, so it is spelled out for each width.
#define LAUNCHFIT_NAMES_32                                                                     \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, " \
  "%20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define LAUNCHFIT_NAMES_64                                                                     \
  LAUNCHFIT_NAMES_32                                                                           \
  ", "                                                                                         \
  "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, " \
  "%50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define LAUNCHFIT_NAMES_96                                                                     \
  LAUNCHFIT_NAMES_64                                                                           \
  ", "                                                                                         \
  "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, " \
  "%82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define LAUNCHFIT_NAMES_128                                                                    \
  LAUNCHFIT_NAMES_96                                                                           \
  ", "                                                                                         \
  "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, "     \
  "%111, %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, " \
  "%126, %127"

#define LAUNCHFIT_SUMS_4(i) \
  "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define LAUNCHFIT_SUMS_16(i)                                                 \
  LAUNCHFIT_SUMS_4(i), LAUNCHFIT_SUMS_4((i) + 4), LAUNCHFIT_SUMS_4((i) + 8), \
      LAUNCHFIT_SUMS_4((i) + 12)
#define LAUNCHFIT_SUMS_32 LAUNCHFIT_SUMS_16(0), LAUNCHFIT_SUMS_16(16)
#define LAUNCHFIT_SUMS_64 LAUNCHFIT_SUMS_32, LAUNCHFIT_SUMS_16(32), LAUNCHFIT_SUMS_16(48)
#define LAUNCHFIT_SUMS_96 LAUNCHFIT_SUMS_64, LAUNCHFIT_SUMS_16(64), LAUNCHFIT_SUMS_16(80)
#define LAUNCHFIT_SUMS_128 LAUNCHFIT_SUMS_96, LAUNCHFIT_SUMS_16(96), LAUNCHFIT_SUMS_16(112)

// The last five arguments are the numbers of the operands that follow the sums.
// clang-format off
#define LAUNCHFIT_MULTIPLY(Element, type, width, count, left_n, right_n, add_n, turn_left_n, turn_right_n) \
  template <bool LeftAlongK, bool RightAlongK>                                                   \
  __device__ void multiply_async(const Element* /*type*/, float (&sums)[count],                  \
                                 std::uint64_t left, std::uint64_t right, bool add) {            \
    asm volatile("{\n.reg .pred add;\nsetp.ne.b32 add, %" #add_n ", 0;\n"                        \
                 "wgmma.mma_async.sync.aligned.m64n" #width "k16.f32." #type "." #type           \
                 " {" LAUNCHFIT_NAMES_##count "}, %" #left_n ", %" #right_n                      \
                 ", add, 1, 1, %" #turn_left_n ", %" #turn_right_n ";\n}"                        \
                 : LAUNCHFIT_SUMS_##count                                                        \
                 : "l"(left), "l"(right), "r"(add ? 1 : 0), "n"(LeftAlongK ? 0 : 1),             \
                   "n"(RightAlongK ? 0 : 1));                                                    \
  }
// clang-format on

/// Starts `sums = left * right`, or `+=`: a 64 x 16 matrix times a 16 x width one, both in shared
/// memory and given by descriptors. Each warp holds 16 rows of the sums, in 8 x 8 squares that go
/// down and then across; a lane has elements 2 (lane % 4) and the next, in row lane / 4, of each.
LAUNCHFIT_MULTIPLY(__half, f16, 64, 32, 32, 33, 34, 35, 36)
LAUNCHFIT_MULTIPLY(__half, f16, 128, 64, 64, 65, 66, 67, 68)
LAUNCHFIT_MULTIPLY(__half, f16, 192, 96, 96, 97, 98, 99, 100)
LAUNCHFIT_MULTIPLY(__half, f16, 256, 128, 128, 129, 130, 131, 132)
LAUNCHFIT_MULTIPLY(__nv_bfloat16, bf16, 64, 32, 32, 33, 34, 35, 36)
LAUNCHFIT_MULTIPLY(__nv_bfloat16, bf16, 128, 64, 64, 65, 66, 67, 68)
LAUNCHFIT_MULTIPLY(__nv_bfloat16, bf16, 192, 96, 96, 97, 98, 99, 100)
LAUNCHFIT_MULTIPLY(__nv_bfloat16, bf16, 256, 128, 128, 129, 130, 131, 132)

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
