// Bilinear resampling, up or down, and its gradient. Link to launchfit::kernels.
#pragma once

#include <launchfit/kernels/element_types.hpp>
#include <launchfit/kernels/tensor_view.hpp>
#include <launchfit/kernels/upsample_options.hpp>
#include <launchfit/runtime/first_fit.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

enum class direction { forward, backward };

template <class T>
struct upsample_library {
  using source_view = tensor_view<const T>;

  static status run(direction way, const source_view& source, const tensor_view<T>& target,
                    const upsample_options& options, cudaStream_t stream);

  /// The tiled kernel and work that `run` would launch on `gpu`, for arguments that reach one.
  static kernel_variant<const void*> variant_for(const device_limits& gpu, direction way,
                                                 const source_view& source,
                                                 const tensor_view<T>& target);
};

template <class T>
using source_view = typename upsample_library<T>::source_view;

}  // namespace detail

LAUNCHFIT_BEGIN_RUNTIME

/// Resamples `input` to the height and width of `output`. The two must not overlap.
/// If an argument is refused, nothing is written.
template <class T>
LAUNCHFIT_NODISCARD status upsample_bilinear(const detail::source_view<T>& input,
                                             const tensor_view<T>& output,
                                             const upsample_options& options = {},
                                             cudaStream_t stream = nullptr) {
  detail::check_element_type<T>();
  return detail::upsample_library<T>::run(detail::direction::forward, input, output, options,
                                          detail::explicit_stream(stream));
}

/// Overwrites `grad_input` with the transpose of that resampling, applied to `grad_output`. Give it
/// the forward call's options. On one GPU, the same arguments always give the same bits.
template <class T>
LAUNCHFIT_NODISCARD status upsample_bilinear_backward(const detail::source_view<T>& grad_output,
                                                      const tensor_view<T>& grad_input,
                                                      const upsample_options& options = {},
                                                      cudaStream_t stream = nullptr) {
  detail::check_element_type<T>();
  return detail::upsample_library<T>::run(detail::direction::backward, grad_output, grad_input,
                                          options, detail::explicit_stream(stream));
}

LAUNCHFIT_END_RUNTIME
LAUNCHFIT_END_NAMESPACE
