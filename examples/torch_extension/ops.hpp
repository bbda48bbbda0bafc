#pragma once

#include <ATen/core/Tensor.h>

at::Tensor swiglu_before(const at::Tensor& gate, const at::Tensor& value);
at::Tensor swiglu_after(const at::Tensor& gate, const at::Tensor& value);
