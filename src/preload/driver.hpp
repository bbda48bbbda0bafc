// Calls into CUDA's driver. Every function is looked for at run time, so that any driver will do.
//
// Any call into this library may come from a constructor, with the loader's lock held, and the
// driver may call the loader. So nothing here waits for a thread that may be calling either: there
// is no guarded static, and a mutex is held only to read or change memory and files.
#pragma once

#include <atomic>
#include <launchfit/model/kernel_resources.hpp>
#include <optional>
#include <string>

#include "src/preload/cuda.hpp"

namespace preload {

using dlsym_function = void*(void*, const char*) noexcept;
using dlopen_function = void*(const char*, int) noexcept;
using dlclose_function = int(void*) noexcept;

// The C library's own, which this library hides.
dlsym_function* real_dlsym() noexcept;
dlopen_function* real_dlopen() noexcept;
dlclose_function* real_dlclose() noexcept;

/// Null if the driver lacks it.
void* driver_symbol(const char* name);

/// Looked for when it is first needed, by each thread that gets there before it is known.
class driver_function {
 public:
  explicit constexpr driver_function(const char* name) : name_(name) {}

  const char* name() const { return name_; }

  void* address() {
    if (!is_known_.load(std::memory_order_acquire)) {
      address_ = driver_symbol(name_);
      is_known_ = true;
    }
    return address_.load(std::memory_order_relaxed);
  }

 private:
  const char* name_;
  std::atomic<void*> address_{nullptr};
  std::atomic<bool> is_known_{false};
};

/// Each use remembers its function.
#define DRIVER_FUNCTION(name)                      \
  [] {                                             \
    static ::preload::driver_function real(#name); \
    return real.address();                         \
  }()

#define CALL_DRIVER(name, ...) \
  ::preload::call<decltype(::preload::name)>(DRIVER_FUNCTION(name), __VA_ARGS__)

template <class Function, class... Arguments>
cuda_result call(void* real, Arguments... arguments) {
  return real != nullptr ? reinterpret_cast<Function*>(real)(arguments...) : CUDA_ERROR_NOT_FOUND;
}

std::optional<int> current_device();
handle current_context();
bool is_capturing(handle stream);
launchfit::device_limits limits_of(int device);
std::string description_of(cuda_result error);

/// The CUfunction of a CUkernel in the current context, or else the handle itself.
handle function_in_context(handle function, bool is_library_kernel);
/// -1 if the driver does not say.
std::int64_t parameter_bytes_of(handle function);

struct kernel_figures {
  launchfit::kernel_resources resources;
  int max_threads = 0;  ///< The driver's word, which counts registers and launch bounds.
  int max_dynamic_shared = 0;
  int virtual_sm = 0;
  bool has_clusters = false;
};

/// `is_library_kernel` tells a CUkernel from a CUfunction.
std::optional<kernel_figures> figures_of(handle function, bool is_library_kernel, int device,
                                         const launchfit::device_limits& gpu);

}  // namespace preload
