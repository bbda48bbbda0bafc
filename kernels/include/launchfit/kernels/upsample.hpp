// Bilinear resampling, up or down, and its gradient. Link to launchfit::kernels.
#pragma once

#include <launchfit/kernels/element_types.hpp>
#include <launchfit/kernels/tensor_view.hpp>
#include <launchfit/kernels/upsample_options.hpp>
#include <launchfit/runtime/first_fit.hpp>

LAUNCHFIT_BEGIN_NAMESPACE

/// A `tensor_view<const T>` from which T is not deduced, so that a view of T converts to it.
template <class T>
using source_view = tensor_view<std::add_const_t<T>>;

namespace detail {

enum class direction { forward, backward };

template <class T>
struct upsample_library {
  static status run(direction way, const source_view<T>& source, const tensor_view<T>& target,
                    const upsample_options& options, cudaStream_t stream);

  /// The tiled kernel and work that `run` would launch on `gpu`, for arguments that reach one.
  static kernel_variant<const void*> variant_for(const device_limits& gpu, direction way,
                                                 const source_view<T>& source,
                                                 const tensor_view<T>& target,
                                                 const upsample_options& options = {});

  /// Launches that on the current GPU. With few SMs, small tensors are cut up as large ones are.
  static status run_as_on(const device_limits& gpu, direction way, const source_view<T>& source,
                          const tensor_view<T>& target, const upsample_options& options);
};

}  // namespace detail

LAUNCHFIT_BEGIN_MODE

/// Resamples `input` to the height and width of `output`. The two must not overlap.
/// If an argument is refused, nothing is written.
template <class T>
LAUNCHFIT_NODISCARD status upsample_bilinear(const source_view<T>& input,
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
LAUNCHFIT_NODISCARD status upsample_bilinear_backward(const source_view<T>& grad_output,
                                                      const tensor_view<T>& grad_input,
                                                      const upsample_options& options = {},
                                                      cudaStream_t stream = nullptr) {
  detail::check_element_type<T>();
  return detail::upsample_library<T>::run(detail::direction::backward, grad_output, grad_input,
                                          options, detail::explicit_stream(stream));
}

/// The kernel and the work that `upsample_bilinear` would launch on `gpu`, which may be a profile.
/// It looks at the views' sizes and alignment, never at their data. They must be valid for that
/// call, and of unlike sizes, planar or channels-last: others take a plain copy or a general
/// kernel.
template <class T>
LAUNCHFIT_NODISCARD kernel_variant<const void*> upsample_bilinear_variant(
    const device_limits& gpu, const source_view<T>& input, const tensor_view<T>& output) {
  detail::check_element_type<T>();
  return detail::upsample_library<T>::variant_for(gpu, detail::direction::forward, input, output);
}

LAUNCHFIT_END_MODE
LAUNCHFIT_END_NAMESPACE
