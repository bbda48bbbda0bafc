// As much of CUDA's driver as this library needs. It is declared here, so that the library builds
// without the toolkit, and every function is looked for at run time, so that any driver will do.
//
// Any call into this library may come from a constructor, with the loader's lock held, and the
// driver may call the loader. So nothing here waits for a thread that may be calling either: there
// is no guarded static, and a mutex is held only to read or change memory and files.
#pragma once

#include <atomic>
#include <launchfit/model.hpp>
#include <optional>
#include <string>

namespace preload {

using cuda_result = int;
using handle = void*;

constexpr cuda_result success = 0;
constexpr cuda_result invalid_value = 1;
constexpr cuda_result not_found = 500;
constexpr cuda_result out_of_resources = 701;

/// CUlaunchAttribute
struct launch_attribute {
  static constexpr int cooperative = 2;
  static constexpr int cluster_size = 4;
  static constexpr int preferred_cluster_size = 11;
  static constexpr int device_updatable = 13;  ///< A kernel may then set the node's grid.
  static constexpr int tying_ids[] = {cooperative, cluster_size, preferred_cluster_size,
                                      device_updatable};

  int id;
  int padding;
  unsigned value[16];

  bool ties_blocks_together() const {
    if (id == cooperative || id == device_updatable) return value[0] != 0;
    return (id == cluster_size || id == preferred_cluster_size) &&
           (value[0] | value[1] | value[2]) > 1;
  }
};

/// CUlaunchConfig
struct launch_config {
  launchfit::dims grid;
  launchfit::dims block;
  unsigned shared_bytes;
  handle stream;
  const launch_attribute* attributes;
  unsigned attribute_count;
};

/// CUDA_KERNEL_NODE_PARAMS_v1
struct kernel_node {
  handle function;
  launchfit::dims grid;
  launchfit::dims block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
};

/// CUDA_KERNEL_NODE_PARAMS_v2 and v3
struct kernel_node_v2 {
  kernel_node launch;
  handle library_kernel;
  handle context;
};

/// CUgraphNodeParams
struct any_node {
  static constexpr int kernel_type = 0;

  int type;
  int reserved[3];
  kernel_node_v2 kernel;
  char rest[168];
};

constexpr const char* driver_name = "libcuda.so.1";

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

/// The arguments must have the very types that it takes.
#define CALL_DRIVER(name, ...) ::preload::call(DRIVER_FUNCTION(name), __VA_ARGS__)

template <class... Arguments>
cuda_result call(void* real, Arguments... arguments) {
  if (real == nullptr) return not_found;
  return reinterpret_cast<cuda_result (*)(Arguments...)>(real)(arguments...);
}

std::optional<int> current_device();
handle current_context();
bool is_capturing(handle stream);
launchfit::device_limits limits_of(int device);

struct kernel_figures {
  launchfit::kernel_resources resources;
  int max_threads = 0;  ///< The driver's word, which counts registers and launch bounds.
  int max_dynamic_shared = 0;
  int virtual_sm = 0;
};

/// `is_library_kernel` tells a CUkernel from a CUfunction.
std::optional<kernel_figures> figures_of(handle function, bool is_library_kernel, int device,
                                         const launchfit::device_limits& gpu);

}  // namespace preload
