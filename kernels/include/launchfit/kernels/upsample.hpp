// Bilinear resampling, up or down. Link to launchfit::kernels.
#pragma once

#include <launchfit/kernels/library_stream.hpp>
#include <launchfit/kernels/tensor_view.hpp>
#include <launchfit/kernels/upsample_options.hpp>
#include <launchfit/runtime/first_fit.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
struct upsample_library {
  using input_view = tensor_view<const T>;

  static status forward(const input_view& input, const tensor_view<T>& output,
                        const upsample_options& options, cudaStream_t stream);

  /// The kernel and work that `forward` would launch, for planning them on other GPUs.
  static kernel_variant<const void*> forward_variant(const input_view& input,
                                                     const tensor_view<T>& output);
};

}  // namespace detail

LAUNCHFIT_BEGIN_RUNTIME

/// Resamples `input` to the height and width of `output`. On failure nothing is written.
template <class T>
LAUNCHFIT_NODISCARD status upsample_bilinear(
    const typename detail::upsample_library<T>::input_view& input, const tensor_view<T>& output,
    const upsample_options& options = {}, cudaStream_t stream = nullptr) {
  return detail::upsample_library<T>::forward(input, output, options,
                                              detail::library_stream(stream));
}

LAUNCHFIT_END_RUNTIME
LAUNCHFIT_END_NAMESPACE
