// Everything in the ops that differs between versions of PyTorch, from 1.10 on. That one is C++14.
#pragma once

#include <torch/version.h>

#define LAUNCHFIT_TORCH_VERSION (TORCH_VERSION_MAJOR * 100 + TORCH_VERSION_MINOR)

// Python's headers are a package apart on most systems, and the ops work without them.
#if LAUNCHFIT_TORCH_VERSION >= 204 && __has_include(<Python.h>)
#define LAUNCHFIT_HAS_BINDING 1
#else
#define LAUNCHFIT_HAS_BINDING 0
#endif

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/csrc/autograd/custom_function.h>
#include <torch/library.h>

#if LAUNCHFIT_TORCH_VERSION >= 201
#include <ATen/autocast_mode.h>
#include <ATen/cuda/EmptyTensor.h>
#include <ATen/ops/empty.h>
#else
#include <ATen/ATen.h>
#endif

namespace pytorch {

#if LAUNCHFIT_TORCH_VERSION >= 201
// Sizes may be symbols, for torch.compile.
using size = c10::SymInt;
constexpr const char* size_in_schema = "SymInt";

inline c10::ArrayRef<size> sizes_of(const at::Tensor& tensor) { return tensor.sym_sizes(); }
inline size size_in(const c10::IValue& value) { return value.toSymInt(); }
inline bool is_positive(const size& side) { return side.sym_gt(0).expect_true(__FILE__, __LINE__); }

inline at::Tensor empty(c10::ArrayRef<size> sizes, at::TensorOptions options) {
  return at::empty_symint(sizes, options);
}

/// On the current GPU, without a trip through the dispatcher.
inline at::Tensor empty_on_gpu(c10::ArrayRef<size> sizes, at::TensorOptions options) {
  return at::detail::empty_cuda(c10::asIntArrayRefUnchecked(sizes), options);
}

inline const void* data_of(const at::Tensor& tensor) { return tensor.const_data_ptr(); }
#else
using size = std::int64_t;
constexpr const char* size_in_schema = "int";

inline c10::ArrayRef<size> sizes_of(const at::Tensor& tensor) { return tensor.sizes(); }
inline size size_in(const c10::IValue& value) { return value.toInt(); }
inline bool is_positive(size side) { return side > 0; }

inline at::Tensor empty(c10::ArrayRef<size> sizes, at::TensorOptions options) {
  return at::empty(sizes, options);
}

inline at::Tensor empty_on_gpu(c10::ArrayRef<size> sizes, at::TensorOptions options) {
  return at::empty(sizes, options);
}

inline const void* data_of(const at::Tensor& tensor) { return tensor.data_ptr(); }
#endif

#if LAUNCHFIT_TORCH_VERSION >= 204
using optional_double = std::optional<double>;
/// Whether autocast runs PyTorch's own resampling in float32.
constexpr bool autocast_widens_resampling = true;
#else
using optional_double = c10::optional<double>;
constexpr bool autocast_widens_resampling = false;
#endif

#if LAUNCHFIT_TORCH_VERSION >= 204
inline at::ScalarType autocast_type() { return at::autocast::get_autocast_dtype(at::kCUDA); }
#elif LAUNCHFIT_TORCH_VERSION >= 201
inline at::ScalarType autocast_type() { return at::autocast::get_autocast_gpu_dtype(); }
#endif

/// Defines an op, and tells torch.compile that it may trust it.
inline void define(torch::Library& library, const std::string& schema) {
#if LAUNCHFIT_TORCH_VERSION >= 202
  library.def(schema.c_str(), {at::Tag::pt2_compliant_tag});
#else
  library.def(schema.c_str());
#endif
}

}  // namespace pytorch
