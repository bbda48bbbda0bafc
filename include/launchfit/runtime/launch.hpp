// launch, try_launch and enqueue. From here a launch goes to `submit`, in submit.hpp.
#pragma once

#include <launchfit/runtime/boundary.hpp>
#include <launchfit/runtime/signature.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
LAUNCHFIT_BEGIN_MODE

/// Launches on the current GPU, in a shape that fits. The status is this launch's own: an error
/// that was already pending stays pending, and is not reported here.
template <class... Parameters>
LAUNCHFIT_NODISCARD status try_launch(void (*kernel)(Parameters...), work_or_plan shape,
                                      cudaStream_t stream, argument<Parameters>... arguments) {
  return detail::submit(kernel, shape, detail::explicit_stream(stream),
                        detail::argument_list<sizeof...(Parameters)>(arguments...));
}

/// For a kernel known only by its address or handle. As in cudaLaunchKernel, `arguments` holds the
/// address of a value for each parameter, and nothing can check their types.
LAUNCHFIT_NODISCARD inline status try_launch(any_kernel kernel, work_or_plan shape,
                                             cudaStream_t stream, void** arguments = nullptr) {
  return detail::submit(kernel, shape, detail::explicit_stream(stream), {arguments});
}

LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(status, try_launch, work_or_plan, cudaStream_t)
LAUNCHFIT_EXPLAIN_MISSING_STREAM(status, try_launch)
LAUNCHFIT_EXPLAIN_OTHER_CALLS(try_launch, "work, stream, arguments...")

/// Takes the place of <<<>>>, for code that checks cudaGetLastError. Arguments convert as they do
/// there, and it never throws. A launch that cannot fit is explained on standard error, and leaves
/// CUDA's own error pending.
template <class... Parameters>
void enqueue(void (*kernel)(Parameters...), const work& what, cudaStream_t stream,
             typename detail::as_declared<Parameters>::type... arguments) {
  detail::submit_as_cuda_would(reinterpret_cast<const void*>(kernel), what,
                               detail::explicit_stream(stream),
                               detail::argument_list<sizeof...(Parameters)>(arguments...));
}

/// Prints a failure to standard error, and leaves cudaErrorInvalidValue pending.
inline void leave_pending(const status& outcome) {
  if (!outcome.ok()) detail::print_and_leave_pending(outcome);
}

#if LAUNCHFIT_HAS_EXCEPTIONS
/// Launches on the current GPU, in a shape that fits. As try_launch(), but it throws an `error`.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), work_or_plan shape, cudaStream_t stream,
            argument<Parameters>... arguments) {
  throw_if_failed(detail::submit(kernel, shape, detail::explicit_stream(stream),
                                 detail::argument_list<sizeof...(Parameters)>(arguments...)));
}

/// The same, for a kernel known only by its address or handle.
inline void launch(any_kernel kernel, work_or_plan shape, cudaStream_t stream,
                   void** arguments = nullptr) {
  throw_if_failed(try_launch(kernel, shape, stream, arguments));
}

LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(void, launch, work_or_plan, cudaStream_t)
LAUNCHFIT_EXPLAIN_MISSING_STREAM(void, launch)
LAUNCHFIT_EXPLAIN_OTHER_CALLS(launch, "work, stream, arguments...")
#endif

LAUNCHFIT_END_MODE
LAUNCHFIT_END_NAMESPACE
