// For PyTorch extensions and ATen: launches on a tensor's GPU, in PyTorch's current stream there,
// and raises failures as c10::Error.
#pragma once

#include <c10/cuda/CUDAGuard.h>
#include <c10/cuda/CUDAStream.h>
#include <c10/util/Exception.h>

#include <launchfit/launchfit.hpp>
#include <utility>

LAUNCHFIT_BEGIN_NAMESPACE
// Not named torch, which `using namespace launchfit` would make ambiguous.
namespace aten {
LAUNCHFIT_BEGIN_MODE

/// Raises a failed status as a c10::Error with its message, which Python sees as a RuntimeError.
inline void check(const status& outcome) { TORCH_CHECK(outcome.ok(), outcome.message()); }

/// The same for a result, whose value it returns.
template <class T>
T check(result<T> outcome) {
  check(static_cast<const status&>(outcome));
  return std::move(outcome).value();
}

/// Makes a GPU current for as long as it lives. The calls below make one from a tensor or a
/// c10::Device; hold your own to use the rest of launchfit.
class on_device {
 public:
  on_device(c10::Device device) : guard_(require_cuda(device)) {}

  // A stream has a device too, but must not pass: it would be ignored in favour of the current one.
  template <class Tensor, class = decltype(std::declval<const Tensor&>().sizes())>
  on_device(const Tensor& tensor) : on_device(tensor.device()) {}

  /// PyTorch's current stream on that GPU.
  cudaStream_t stream() const {
    return c10::cuda::getCurrentCUDAStream(guard_.current_device().index());
  }

 private:
  static c10::Device require_cuda(c10::Device device) {
    TORCH_CHECK(device.is_cuda(), "launchfit needs a CUDA device, and was given ", device, ".");
    return device;
  }

  c10::cuda::CUDAGuard guard_;
};

/// As launchfit::launch, with a tensor or a device in place of the stream.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), work_or_plan shape, const on_device& where,
            argument<Parameters>... arguments) {
  check(detail::submit(kernel, shape, detail::explicit_stream(where.stream()),
                       detail::argument_list<sizeof...(Parameters)>(arguments...)));
}

/// On the current GPU and in a stream of the caller's choice, as <<<>>> is.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), work_or_plan shape, cudaStream_t stream,
            argument<Parameters>... arguments) {
  check(detail::submit(kernel, shape, detail::explicit_stream(stream),
                       detail::argument_list<sizeof...(Parameters)>(arguments...)));
}

/// For a kernel known only by its address or handle.
inline void launch(any_kernel kernel, work_or_plan shape, const on_device& where,
                   void** arguments = nullptr) {
  check(try_launch(kernel, shape, where.stream(), arguments));
}

LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(void, launch, work_or_plan, const on_device&)
LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(void, launch, work_or_plan, cudaStream_t)
LAUNCHFIT_EXPLAIN_OTHER_CALLS(launch, "work, tensor, arguments...")

/// As launchfit::plan(), for that GPU and its current stream.
inline launch_plan plan(any_kernel kernel, const work& what, const on_device& where) {
  return check(try_plan(kernel, what, where.stream()));
}

#ifdef __CUDACC__
/// Calls `function(x)` on the GPU for each x in [0, size).
template <class Function>
void for_each(std::int64_t size, const on_device& where, Function function) {
  check(try_for_each(size, where.stream(), function));
}
#endif

LAUNCHFIT_END_MODE
}  // namespace aten
LAUNCHFIT_END_NAMESPACE
