// Times the variants of `gemm` on one shape, and stores the fastest. Link to launchfit::kernels.
#pragma once

#include <launchfit/kernels/gemm.hpp>
#include <launchfit/tuning/options.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
result<tuning_result> search_gemm_variants(const gemm_shape& shape, const tuning_options& options,
                                           cudaStream_t stream);

}  // namespace detail

LAUNCHFIT_BEGIN_MODE

/// It allocates dense matrices of its own, fills them at random, and waits for the stream. If
/// `gemm_with_workspace` would split k, that is tuned too; the result is that of `gemm`.
template <class T>
LAUNCHFIT_NODISCARD result<tuning_result> tune_gemm(const gemm_shape& shape,
                                                    const tuning_options& options = {},
                                                    cudaStream_t stream = nullptr) {
  detail::check_element_type<T>();
  return detail::search_gemm_variants<T>(shape, options, detail::explicit_stream(stream));
}

LAUNCHFIT_END_MODE
LAUNCHFIT_END_NAMESPACE
