// A sum and a row-wise softmax. Link to launchfit::kernels. They exist from CUDA 11 on.
#pragma once

#include <cstdint>
#include <launchfit/kernels/element_types.hpp>
#include <launchfit/model/status.hpp>

LAUNCHFIT_BEGIN_NAMESPACE

/// The elements of scratch memory that `sum` needs.
constexpr int sum_workspace_size = 2048;

namespace detail {

template <class T>
status run_sum(const T* input, std::int64_t count, real_of<T>* total, real_of<T>* workspace,
               cudaStream_t stream);

template <class T>
status run_softmax(const T* input, T* output, std::int64_t rows, std::int64_t columns,
                   cudaStream_t stream);

}  // namespace detail

LAUNCHFIT_BEGIN_MODE

/// Sets `*total` to the sum of `count` elements. `total` and `workspace` are GPU memory, of double
/// for double input and float otherwise. On one GPU, the same input always gives the same bits.
template <class T>
LAUNCHFIT_NODISCARD status sum(const T* input, std::int64_t count, real_of<T>* total,
                               real_of<T>* workspace, cudaStream_t stream = nullptr) {
  detail::check_element_type<T>();
  return detail::run_sum<T>(input, count, total, workspace, detail::explicit_stream(stream));
}

/// The softmax of each row of a dense, row-major matrix. `output` may be `input`.
template <class T>
LAUNCHFIT_NODISCARD status softmax_rows(input_of<T> input, T* output, std::int64_t rows,
                                        std::int64_t columns, cudaStream_t stream = nullptr) {
  detail::check_element_type<T>();
  return detail::run_softmax<T>(input, output, rows, columns, detail::explicit_stream(stream));
}

LAUNCHFIT_END_MODE
LAUNCHFIT_END_NAMESPACE
