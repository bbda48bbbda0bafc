// The kernel argument of every call that does not need the kernel's parameter types.
#pragma once

#include <cstddef>
#include <launchfit/model/status.hpp>
#include <launchfit/runtime/config.hpp>
#include <type_traits>

struct CUfunc_st;
struct CUkern_st;

LAUNCHFIT_BEGIN_NAMESPACE

/// Holds any compiled kernel: a __global__ function, or its address as `const void*`.
class kernel_handle {
 public:
  template <class... Parameters>
  kernel_handle(void (*kernel)(Parameters...)) : address_(reinterpret_cast<const void*>(kernel)) {}
  kernel_handle(const void* kernel) : address_(kernel) {}
  kernel_handle(CUfunc_st*) = delete;
  kernel_handle(CUkern_st*) = delete;
  kernel_handle(std::nullptr_t) : address_(nullptr) {}

  const void* address() const { return address_; }

 private:
  const void* address_;
};

namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

struct kernel_entry;
struct kernel_finder;

/// driver.hpp defines it for each handle that it supports.
template <class Handle>
struct loaded_kernels {
  static_assert(sizeof(Handle*) == 0,
                "launchfit: for a CUfunction or a cudaKernel_t, include <launchfit/driver.hpp>");
};

LAUNCHFIT_END_RUNTIME
}  // namespace detail

LAUNCHFIT_BEGIN_RUNTIME

/// A parameter that takes what a `kernel_handle` does and, with <launchfit/driver.hpp>, a
/// CUfunction or a cudaKernel_t.
class any_kernel {
 public:
  template <class... Parameters>
  any_kernel(void (*kernel)(Parameters...)) : any_kernel(kernel_handle(kernel)) {}
  any_kernel(const void* kernel) : address_(kernel) {}
  any_kernel(kernel_handle kernel) : address_(kernel.address()) {}

  /// As a `const void*`, these would be cached by an address that another kernel may come to have.
  template <class Handle, std::enable_if_t<std::is_same<Handle, CUfunc_st>::value ||
                                               std::is_same<Handle, CUkern_st>::value,
                                           int> = 0>
  any_kernel(Handle* kernel)
      : address_(kernel), find_loaded_(detail::loaded_kernels<Handle>::find) {}

  const void* address() const { return address_; }

 private:
  friend struct detail::kernel_finder;

  const void* address_;
  detail::kernel_entry* (*find_loaded_)(const void*, const char*, status&) = nullptr;
};

LAUNCHFIT_END_RUNTIME
LAUNCHFIT_END_NAMESPACE
