// The element types that the compiled kernels exist for.
#pragma once

#include <launchfit/runtime/toolkit.hpp>
#include <type_traits>

struct __half;         // NOLINT(bugprone-reserved-identifier): CUDA's, from cuda_fp16.h.
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier): CUDA's, from cuda_bf16.h.

LAUNCHFIT_BEGIN_NAMESPACE

/// The type that T is computed in.
template <class T>
using real_of = std::conditional_t<std::is_same<T, double>::value, double, float>;

/// A `const T*` from which T is not deduced, so that an input may be `nullptr`.
template <class T>
using input_of = std::add_pointer_t<const T>;

namespace detail {

template <class T>
constexpr void check_element_type() {
  static_assert(std::is_same<T, float>::value || std::is_same<T, double>::value ||
                    std::is_same<T, __half>::value ||
                    (LAUNCHFIT_HAS_BFLOAT16 && std::is_same<T, __nv_bfloat16>::value),
                "launchfit: the kernels write to non-const float, double, __half or, from CUDA 11, "
                "__nv_bfloat16");
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
