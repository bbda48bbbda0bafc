#include <torch/csrc/utils/pybind.h>

#include "ops.hpp"

PYBIND11_MODULE(launchfit_example, module) {
  module.def("swiglu_before", swiglu_before, "silu(gate) * value, in blocks of 1024 threads");
  module.def("swiglu_after", swiglu_after, "silu(gate) * value, in blocks that fit");
}
