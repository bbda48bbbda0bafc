#include <torch/csrc/utils/pybind.h>

at::Tensor swiglu_before(const at::Tensor& gate, const at::Tensor& value);
at::Tensor swiglu_after(const at::Tensor& gate, const at::Tensor& value);

PYBIND11_MODULE(launchfit_example, module) {
  module.def("swiglu_before", swiglu_before, "silu(gate) * value, in blocks of 1024 threads");
  module.def("swiglu_after", swiglu_after, "silu(gate) * value, in blocks that fit");
}
