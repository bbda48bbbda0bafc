// The kernel and its argument checks, which migrating leaves as they are.
#pragma once

#include <ATen/Dispatch.h>
#include <ATen/OpMathType.h>
#include <ATen/core/Tensor.h>
#include <ATen/cuda/detail/KernelUtils.h>
#include <ATen/ops/empty_like.h>

/// out = silu(gate) * value
template <class scalar_t>
__global__ void swiglu_kernel(int64_t n, const scalar_t* gate, const scalar_t* value,
                              scalar_t* out) {
  using real = at::opmath_type<scalar_t>;
  CUDA_KERNEL_LOOP_TYPE(i, n, int64_t) {
    const real x = gate[i];
    out[i] = x / (1 + exp(-x)) * static_cast<real>(value[i]);
  }
}

inline at::Tensor swiglu_output(const at::Tensor& gate, const at::Tensor& value) {
  TORCH_CHECK(gate.is_cuda() && gate.device() == value.device(),
              "gate and value must be on one CUDA device");
  TORCH_CHECK(gate.sizes() == value.sizes() && gate.is_contiguous() && value.is_contiguous(),
              "gate and value must be contiguous, and of one shape");
  return at::empty_like(gate);
}
