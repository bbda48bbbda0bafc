// launch and try_launch. Their `shape` is a `work`, or a `launch_plan` to run exactly.
#pragma once

#include <launchfit/runtime/signature.hpp>
#include <launchfit/runtime/submit.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

template <class... Arguments>
status submit_arguments(kernel_handle kernel, work_or_plan shape, cudaStream_t stream,
                        Arguments&... arguments) {
  argument_list<sizeof...(Arguments)> list{arguments...};
  if (list.lossy.position != 0)
    return refuse_argument(kernel.address(), shape.given_name(), list.lossy);
  return shape.submit(kernel, stream, list.erased());
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail

LAUNCHFIT_BEGIN_RUNTIME

/// Launches on the current GPU, in a shape that fits. The status is this launch's own: an error
/// that was already pending stays pending, and is not reported here.
template <class... Parameters>
LAUNCHFIT_NODISCARD status try_launch(void (*kernel)(Parameters...), detail::work_or_plan shape,
                                      cudaStream_t stream,
                                      detail::argument<Parameters>... arguments) {
  return detail::submit_arguments(kernel, shape, stream, arguments...);
}

/// For a kernel known only by its address or handle. As in cudaLaunchKernel, `arguments` holds the
/// address of a value for each parameter, and nothing can check their types.
LAUNCHFIT_NODISCARD inline status try_launch(detail::any_kernel kernel, detail::work_or_plan shape,
                                             cudaStream_t stream, void** arguments = nullptr) {
  return shape.submit(kernel, stream, {arguments});
}

template <class... Parameters, class... Arguments,
          class Mismatch = detail::mismatch<detail::type_list<Parameters...>, Arguments...>>
status try_launch(void (*)(Parameters...), detail::work_or_plan, cudaStream_t, Arguments&&...) {
  detail::report_mismatch<Mismatch>();
  return {};
}

#if LAUNCHFIT_HAS_EXCEPTIONS
template <class... Parameters>
void launch(void (*kernel)(Parameters...), detail::work_or_plan shape, cudaStream_t stream,
            detail::argument<Parameters>... arguments) {
  throw_if_failed(detail::submit_arguments(kernel, shape, stream, arguments...));
}

inline void launch(detail::any_kernel kernel, detail::work_or_plan shape, cudaStream_t stream,
                   void** arguments = nullptr) {
  throw_if_failed(shape.submit(kernel, stream, {arguments}));
}

template <class... Parameters, class... Arguments,
          class Mismatch = detail::mismatch<detail::type_list<Parameters...>, Arguments...>>
void launch(void (*)(Parameters...), detail::work_or_plan, cudaStream_t, Arguments&&...) {
  detail::report_mismatch<Mismatch>();
}
#endif

LAUNCHFIT_END_RUNTIME
LAUNCHFIT_END_NAMESPACE
