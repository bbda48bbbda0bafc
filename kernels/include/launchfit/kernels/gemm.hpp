// Matrix multiplication, as in BLAS. Link to launchfit::kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <launchfit/kernels/element_types.hpp>
#include <launchfit/model/status.hpp>

LAUNCHFIT_BEGIN_NAMESPACE

/// Whether a matrix enters a product as it is stored, or transposed.
enum class transpose { no, yes };

/// op(A) is m x k, op(B) is k x n, and C is m x n.
struct gemm_shape {
  transpose op_a = transpose::no;
  transpose op_b = transpose::no;
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t batch = 1;
};

/// GPU memory that one product at a time may overwrite. It must be aligned to 16 bytes.
struct gemm_workspace {
  void* data = nullptr;
  std::size_t bytes = 0;
};

namespace detail {

/// A batch of column-major matrices. Both distances are in elements.
template <class T>
struct matrices {
  T* data;
  std::int64_t ld;
  std::int64_t stride;
};

template <class T>
struct gemm_arguments {
  gemm_shape shape;
  real_of<T> alpha;
  matrices<const T> a;
  matrices<const T> b;
  real_of<T> beta;
  matrices<T> c;
};

/// With a null `workspace`, it borrows one where that pays.
template <class T>
status run_gemm(const gemm_arguments<T>& arguments, const gemm_workspace* workspace,
                cudaStream_t stream);

template <class T>
result<std::size_t> workspace_bytes_for(const gemm_shape& shape);

}  // namespace detail

LAUNCHFIT_BEGIN_MODE

/// The most workspace that a product of this shape can use on the current GPU. For most it is 0.
template <class T>
LAUNCHFIT_NODISCARD result<std::size_t> gemm_workspace_bytes(const gemm_shape& shape) {
  detail::check_element_type<T>();
  return detail::workspace_bytes_for<T>(shape);
}

/// `gemm_strided_batched`, which allocates nothing: to split k among blocks, it uses the caller's
/// memory. Any size of workspace will do, and the same size gives the same bits.
template <class T>
LAUNCHFIT_NODISCARD status
gemm_with_workspace(transpose op_a, transpose op_b, std::int64_t m, std::int64_t n, std::int64_t k,
                    real_of<T> alpha, input_of<T> a, std::int64_t lda, std::int64_t stride_a,
                    input_of<T> b, std::int64_t ldb, std::int64_t stride_b, real_of<T> beta, T* c,
                    std::int64_t ldc, std::int64_t stride_c, std::int64_t batch,
                    const gemm_workspace& workspace, cudaStream_t stream = nullptr) {
  detail::check_element_type<T>();
  const detail::gemm_arguments<T> arguments{
      {op_a, op_b, m, n, k, batch}, alpha, {a, lda, stride_a},
      {b, ldb, stride_b},           beta,  {c, ldc, stride_c}};
  return detail::run_gemm(arguments, &workspace, detail::explicit_stream(stream));
}

/// `gemm` on each of `batch` triples. A stride is the distance in elements from one matrix to the
/// next, and 0 for an A or a B that all share.
template <class T>
LAUNCHFIT_NODISCARD status gemm_strided_batched(
    transpose op_a, transpose op_b, std::int64_t m, std::int64_t n, std::int64_t k,
    real_of<T> alpha, input_of<T> a, std::int64_t lda, std::int64_t stride_a, input_of<T> b,
    std::int64_t ldb, std::int64_t stride_b, real_of<T> beta, T* c, std::int64_t ldc,
    std::int64_t stride_c, std::int64_t batch, cudaStream_t stream = nullptr) {
  detail::check_element_type<T>();
  const detail::gemm_arguments<T> arguments{
      {op_a, op_b, m, n, k, batch}, alpha, {a, lda, stride_a},
      {b, ldb, stride_b},           beta,  {c, ldc, stride_c}};
  return detail::run_gemm(arguments, nullptr, detail::explicit_stream(stream));
}

/// C = alpha op(A) op(B) + beta C, on column-major matrices. C must not overlap A or B. If beta is
/// 0, C is not read; if alpha or k is, A and B are not. If an argument is refused, C is untouched.
template <class T>
LAUNCHFIT_NODISCARD status gemm(transpose op_a, transpose op_b, std::int64_t m, std::int64_t n,
                                std::int64_t k, real_of<T> alpha, input_of<T> a, std::int64_t lda,
                                input_of<T> b, std::int64_t ldb, real_of<T> beta, T* c,
                                std::int64_t ldc, cudaStream_t stream = nullptr) {
  return gemm_strided_batched(op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1,
                              stream);
}

/// `gemm_with_workspace` for a single product.
template <class T>
LAUNCHFIT_NODISCARD status gemm_with_workspace(transpose op_a, transpose op_b, std::int64_t m,
                                               std::int64_t n, std::int64_t k, real_of<T> alpha,
                                               input_of<T> a, std::int64_t lda, input_of<T> b,
                                               std::int64_t ldb, real_of<T> beta, T* c,
                                               std::int64_t ldc, const gemm_workspace& workspace,
                                               cudaStream_t stream = nullptr) {
  return gemm_with_workspace(op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1,
                             workspace, stream);
}

LAUNCHFIT_END_MODE
LAUNCHFIT_END_NAMESPACE
