// `verify` for PyTorch extensions and ATen, with tensors as the buffers.
#pragma once

#include <ATen/core/Tensor.h>

#include <launchfit/torch.hpp>
#include <launchfit/tuning/verify.hpp>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace aten {

/// A tensor's memory, from its first element to its last. Messages count elements in that order.
class buffer {
 public:
  buffer(const at::Tensor& tensor) : memory_(memory_of(tensor)), device_(tensor.device()) {}

  /// As launchfit::buffer::within.
  LAUNCHFIT_NODISCARD buffer within(double relative, double absolute = 0) const {
    buffer next = *this;
    next.memory_ = memory_.within(relative, absolute);
    return next;
  }

  const launchfit::buffer& memory() const { return memory_; }
  c10::Device device() const { return device_; }

 private:
  template <class T>
  static launchfit::buffer span_of(const at::Tensor& tensor) {
    std::int64_t last = 0;
    for (std::int64_t axis = 0; axis < tensor.dim(); ++axis)
      last += (tensor.size(axis) - 1) * tensor.stride(axis);
    return {static_cast<T*>(tensor.data_ptr()), last + 1};
  }

  static launchfit::buffer memory_of(const at::Tensor& tensor) {
    TORCH_CHECK(tensor.defined() && tensor.layout() == at::kStrided && tensor.numel() > 0,
                "verify: a tensor is undefined, sparse or empty.");
    switch (tensor.scalar_type()) {
      case at::kFloat: return span_of<float>(tensor);
      case at::kDouble: return span_of<double>(tensor);
      case at::kHalf: return span_of<c10::Half>(tensor);
      case at::kBFloat16: return span_of<c10::BFloat16>(tensor);
      case at::kComplexFloat: return span_of<c10::complex<float>>(tensor);
      case at::kComplexDouble: return span_of<c10::complex<double>>(tensor);
      case at::kChar: return span_of<std::int8_t>(tensor);
      default: break;
    }
    switch (tensor.element_size()) {
      case 1: return span_of<std::uint8_t>(tensor);
      case 2: return span_of<std::int16_t>(tensor);
      case 4: return span_of<std::int32_t>(tensor);
      default: return span_of<std::int64_t>(tensor);
    }
  }

  launchfit::buffer memory_;
  c10::Device device_;
};

LAUNCHFIT_BEGIN_MODE

/// As launchfit::verify, on the tensors' GPU and in PyTorch's current stream there.
template <class... Parameters>
int verify(void (*kernel)(Parameters...), const work_to_verify& what,
           const std::vector<buffer>& tensors, argument<Parameters>... arguments) {
  TORCH_CHECK(!tensors.empty(), "verify: list the kernel's tensors.");
  std::vector<launchfit::buffer> buffers;
  for (const buffer& each : tensors) {
    TORCH_CHECK(each.device() == tensors.front().device(), "verify: the tensors are on both ",
                tensors.front().device(), " and ", each.device(), ".");
    buffers.push_back(each.memory());
  }
  const on_device where(tensors.front().device());
  return check(detail::verify_work(
      kernel, what, buffers, detail::explicit_stream(where.stream()),
      {detail::argument_list<sizeof...(Parameters)>(arguments...), {sizeof(Parameters)...}}));
}

LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(int, verify, const work_to_verify&, const std::vector<buffer>&)
LAUNCHFIT_EXPLAIN_OTHER_CALLS(verify, "work, tensors, arguments...")

LAUNCHFIT_END_MODE
}  // namespace aten
LAUNCHFIT_END_NAMESPACE
