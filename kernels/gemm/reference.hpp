// The product on the host, in double precision, one element at a time.
#pragma once

#include <cmath>
#include <launchfit/kernels/gemm.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct reference_sum {
  double value = 0;
  double magnitude = 0;  ///< Of its terms, which bounds the rounding error of any order of adding.
};

/// One element of the new C, from arguments that point to host memory.
template <class T>
reference_sum reference_gemm(const gemm_arguments<T>& given, std::int64_t row, std::int64_t column,
                             std::int64_t matrix) {
  const auto at = [matrix](const auto& all, transpose op, std::int64_t i, std::int64_t j) {
    const std::int64_t offset = op == transpose::no ? i + j * all.ld : j + i * all.ld;
    return static_cast<double>(static_cast<real_of<T>>(all.data[matrix * all.stride + offset]));
  };
  reference_sum sum;
  const auto add = [&sum](double term) {
    sum.value += term;
    sum.magnitude += std::abs(term);
  };
  const gemm_shape& shape = given.shape;
  for (std::int64_t k = 0; k < shape.k && given.alpha != 0; ++k)
    add(given.alpha * at(given.a, shape.op_a, row, k) * at(given.b, shape.op_b, k, column));
  if (given.beta != 0) add(given.beta * at(given.c, transpose::no, row, column));
  return sum;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
