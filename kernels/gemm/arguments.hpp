#pragma once

#include <cstddef>
#include <launchfit/kernels/gemm.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The rows and columns of a matrix as it is stored.
struct stored_size {
  std::int64_t rows;
  std::int64_t columns;
};

inline stored_size size_of_a(const gemm_shape& shape) {
  return shape.op_a == transpose::no ? stored_size{shape.m, shape.k}
                                     : stored_size{shape.k, shape.m};
}

inline stored_size size_of_b(const gemm_shape& shape) {
  return shape.op_b == transpose::no ? stored_size{shape.k, shape.n}
                                     : stored_size{shape.n, shape.k};
}

inline bool is_empty(const gemm_shape& shape) {
  return shape.m == 0 || shape.n == 0 || shape.batch == 0;
}

/// Names the first argument that is wrong.
status check_gemm_shape(const gemm_shape& shape);
status check_gemm_workspace(const gemm_workspace& workspace);
status check_gemm(const gemm_shape& shape, bool reads_inputs, std::size_t element_bytes,
                  const matrices<const void>& a, const matrices<const void>& b,
                  const matrices<const void>& c);

template <class T>
status check_gemm(const gemm_arguments<T>& given) {
  const auto untyped = [](const auto& all) {
    return matrices<const void>{all.data, all.ld, all.stride};
  };
  return check_gemm(given.shape, given.alpha != 0 && given.shape.k != 0, sizeof(T),
                    untyped(given.a), untyped(given.b), untyped(given.c));
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
