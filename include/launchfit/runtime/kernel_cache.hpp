// Each kernel's resources and occupancy on each GPU, read from the driver once.
#pragma once

#include <atomic>
#include <launchfit/model/kernel_fit.hpp>
#include <launchfit/model/kernel_name.hpp>
#include <launchfit/model/launch_plan.hpp>
#include <launchfit/runtime/device_cache.hpp>
#include <launchfit/runtime/kernel_calls.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Never the kernel's type: two kernels of one signature use different registers.
struct kernel_key : plan_owner {
  kernel_key() = default;
  explicit kernel_key(const void* address) { kernel = address; }

  std::uint64_t hash() const {
    return reinterpret_cast<std::uintptr_t>(kernel) + static_cast<std::uint64_t>(device) +
           fingerprint;
  }
};

/// Nothing here depends on a launch's size, so the cache is as large as the program's kernels.
struct kernel_entry {
  // NOLINTNEXTLINE(readability-redundant-member-init)
  kernel_key key{};
  kernel_entry* next = nullptr;

  /// The dynamic shared bytes that the driver is known to accept.
  std::atomic<int> shared_allowed{0};
  /// The most that it can be made to accept, whatever is emulated.
  int shared_ceiling = 0;

  bool watched = false;  ///< By LAUNCHFIT_LOG or LAUNCHFIT_CHECK.
  bool tuned = false;    ///< Whether there is a LAUNCHFIT_TUNING_FILE to consult.
  kernel_calls calls = calls_of<runtime_calls>();
  kernel_fit fit;
  std::string name;
};

inline std::string name_by_address(const void* kernel) {
  return "The kernel at " + address_text(kernel);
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

/// What CUDA says of a kernel.
struct kernel_report {
  cudaError_t code = cudaSuccess;
  cudaFuncAttributes attributes{};
  cluster_demand cluster;
  const char* symbol = nullptr;
};

/// Asks the driver, so that a GPU newer than our model still gets true answers.
inline cudaError_t read_fit(kernel_entry& entry, const kernel_report& report,
                            const device_limits& gpu) {
  const cudaFuncAttributes& attributes = report.attributes;
  cudaError_t code = cudaSuccess;
  const auto driver_blocks = [&](int threads) {
    int blocks = 0;
    if (code == cudaSuccess) code = entry.calls.resident_blocks(entry.key.kernel, threads, blocks);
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
  resources.cluster = report.cluster.size;

  entry.fit = tabulate_fit(gpu, resources, [&](int threads) {
    if (threads > driver_most) return 0;
    if (gpu.source != limits_source::emulated) return driver_blocks(threads);
    return smaller(driver_blocks(threads), blocks_per_sm(gpu, resources, threads));
  });
  entry.fit.has_launch_attributes = LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES;
  entry.fit.needs_cluster |= report.cluster.is_required;
  return code;
}

inline append_only_table<kernel_entry, 12>& kernel_cache() {
  static append_only_table<kernel_entry, 12> cache;
  return cache;
}

/// Returns the kernel's entry, or null with `failure` set.
LAUNCHFIT_COLD inline kernel_entry* add_kernel(const kernel_key& key, const kernel_calls& calls,
                                               const kernel_report& report, const char* given_name,
                                               status& failure) {
  result<const device_entry*> found = find_device(key.device);
  if (!found.ok()) {
    failure = std::move(found);
    return nullptr;
  }
  const device_entry& gpu = **found;
  auto entry = std::make_unique<kernel_entry>();
  entry->key = key;
  entry->calls = calls;
  entry->name =
      report.symbol != nullptr ? short_kernel_name(report.symbol) : name_by_address(key.kernel);

  const pending_error_guard guarded;
  cudaError_t code = report.code;
  if (code == cudaSuccess) code = guarded(read_fit(*entry, report, gpu.effective));
  if (code != cudaSuccess) {
    failure = unreadable_kernel(given_name != nullptr ? given_name : entry->name, gpu.real, code);
    return nullptr;
  }
  entry->fit.name = entry->name.c_str();
  entry->shared_allowed = report.attributes.maxDynamicSharedSizeBytes;
  entry->shared_ceiling =
      gpu.real.shared_bytes_opt_in - static_cast<int>(report.attributes.sharedSizeBytes);
  entry->watched = environment().log || environment().check;
  entry->tuned = !environment().tuning_file.empty();
  return kernel_cache().insert(std::move(entry));
}

inline status null_kernel() { return {reason::invalid_argument, "The kernel is a null pointer."}; }

LAUNCHFIT_COLD inline kernel_entry* add_compiled_kernel(kernel_key key, const char* given_name,
                                                        status& failure) {
  if (key.kernel == nullptr) {
    failure = null_kernel();
    return nullptr;
  }
  const pending_error_guard guarded;
  kernel_report report;
  report.code = guarded(cudaFuncGetAttributes(&report.attributes, key.kernel));
  if (report.code == cudaSuccess)
    report.code = guarded(read_cluster_demand(key.kernel, report.attributes, report.cluster));
  // Without a name it goes by its address.
  if (report.code == cudaSuccess) guarded(read_kernel_name(key.kernel, report.symbol));
  return add_kernel(key, calls_of<runtime_calls>(), report, given_name, failure);
}

/// The kernel's entry for the current GPU, or null with `failure` set. Failures are not cached.
inline kernel_entry* find_compiled_kernel(const void* kernel, const char* given_name,
                                          status& failure) {
  kernel_key key(kernel);
  const cudaError_t code = read_current_device(key.device);
  if (code != cudaSuccess) {
    failure = no_current_device(code);
    return nullptr;
  }
  kernel_entry* const cached = kernel_cache().find(key);
  return cached != nullptr ? cached : add_compiled_kernel(key, given_name, failure);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
