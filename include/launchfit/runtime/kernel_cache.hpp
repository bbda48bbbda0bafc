// Each kernel's resources and occupancy on each GPU, read from the driver once.
#pragma once

#include <atomic>
#include <cstdio>
#include <launchfit/model/kernel_fit.hpp>
#include <launchfit/model/kernel_name.hpp>
#include <launchfit/runtime/device_cache.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Never the kernel's type: two kernels of one signature use different registers.
struct kernel_key {
  const void* kernel;
  int device;

  std::uint64_t hash() const {
    return reinterpret_cast<std::uintptr_t>(kernel) + static_cast<std::uint64_t>(device);
  }
  bool operator==(const kernel_key& other) const {
    return kernel == other.kernel && device == other.device;
  }
};

/// Nothing here depends on a launch's size, so the cache is as large as the program's kernels.
struct kernel_entry {
  kernel_key key{};
  kernel_entry* next = nullptr;

  /// The dynamic shared bytes that the driver is known to accept.
  std::atomic<int> shared_allowed{0};
  /// The most that it can be made to accept, whatever is emulated.
  int shared_ceiling = 0;

  bool log = false;
  kernel_fit fit;
  std::string name;
};

inline std::string name_by_address(const void* kernel) {
  char name[48];
  (void)std::snprintf(name, sizeof name, "The kernel at %p", kernel);
  return name;
}

inline status unreadable_kernel(const std::string& name, const device_limits& gpu,
                                cudaError_t code) {
  const std::string what = text({name, " cannot launch on ", describe(gpu)});
  // Before CUDA 10.1 a missing image was reported as an invalid function.
  if (code != cudaErrorNoKernelImageForDevice && code != cudaErrorInvalidDeviceFunction) {
    return cuda_failure(what, code);
  }
  return {
      reason::no_kernel_code,
      text({what, ":\nthe program holds no code for it that runs on sm_", gpu.sm,
            code == cudaErrorInvalidDeviceFunction ? ", or it is not a __global__ function" : "",
            ".\nCompile with -gencode arch=compute_", gpu.sm, ",code=sm_", gpu.sm, ", or add ",
            gpu.sm, " to CMAKE_CUDA_ARCHITECTURES."}),
      code};
}

/// Asks the driver, so that a GPU newer than our model still gets true answers.
inline cudaError_t read_fit(const void* kernel, const cudaFuncAttributes& attributes,
                            const device_limits& gpu, kernel_fit& fit) {
  cudaError_t code = cudaSuccess;
  const auto driver_blocks = [&](int threads) {
    int blocks = 0;
    if (code == cudaSuccess) {
      code = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0);
    }
    return blocks;
  };

  kernel_resources resources;
  resources.registers = attributes.numRegs;
  resources.static_shared = static_cast<std::int64_t>(attributes.sharedSizeBytes);
  resources.compiled_sm = attributes.ptxVersion;
  // The attribute is the lesser of the launch bounds and what registers allow. The occupancy API
  // ignores launch bounds, so if it has room for one thread more, the bounds are the limit.
  const int driver_most = attributes.maxThreadsPerBlock;
  const bool bounded =
      driver_most < gpu.max_threads_per_block && driver_blocks(driver_most + 1) > 0;
  if (bounded) resources.max_threads = driver_most;

  fit = tabulate_fit(gpu, resources, [&](int threads) {
    if (threads > driver_most) return 0;
    if (gpu.source != limits_source::emulated) return driver_blocks(threads);
    return smaller(driver_blocks(threads), blocks_per_sm(gpu, resources, threads));
  });
  return code;
}

LAUNCHFIT_COLD inline status read_kernel(kernel_entry& entry, const char* given_name) {
  const void* const kernel = entry.key.kernel;
  if (kernel == nullptr) return {reason::invalid_argument, "The kernel is a null pointer."};
  result<const device_entry*> found = find_device(entry.key.device);
  if (!found.ok()) return {std::move(found)};
  const device_entry& gpu = **found;

  const pending_error_guard guarded;
  cudaFuncAttributes attributes{};
  cudaError_t code = guarded(cudaFuncGetAttributes(&attributes, kernel));
  if (code == cudaSuccess) code = guarded(read_fit(kernel, attributes, gpu.effective, entry.fit));
  if (code != cudaSuccess) {
    return unreadable_kernel(given_name != nullptr ? given_name : name_by_address(kernel), gpu.real,
                             code);
  }

  const char* symbol = nullptr;
  const bool named = guarded(read_kernel_name(kernel, symbol)) == cudaSuccess && symbol != nullptr;
  entry.name = named ? short_kernel_name(symbol) : name_by_address(kernel);
  entry.fit.name = entry.name.c_str();
  entry.shared_allowed = attributes.maxDynamicSharedSizeBytes;
  entry.shared_ceiling =
      gpu.real.shared_bytes_opt_in - static_cast<int>(attributes.sharedSizeBytes);
  entry.log = environment().log;
  return {};
}

inline append_only_table<kernel_entry, 12>& kernel_cache() {
  static append_only_table<kernel_entry, 12> cache;
  return cache;
}

LAUNCHFIT_COLD inline kernel_entry* add_kernel(kernel_key key, const char* given_name,
                                               status& failure) {
  auto entry = std::make_unique<kernel_entry>();
  entry->key = key;
  failure = read_kernel(*entry, given_name);
  return failure.ok() ? kernel_cache().insert(std::move(entry)) : nullptr;
}

/// The kernel's entry for the current GPU, or null with `failure` set. Failures are not cached.
inline kernel_entry* find_kernel(const void* kernel, const char* given_name, status& failure) {
  kernel_key key{kernel, 0};
  const cudaError_t code = cudaGetDevice(&key.device);
  if (code != cudaSuccess) {
    failure = no_current_device(code);
    return nullptr;
  }
  kernel_entry* const cached = kernel_cache().find(key);
  return cached != nullptr ? cached : add_kernel(key, given_name, failure);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
