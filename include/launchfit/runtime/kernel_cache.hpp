// Each kernel's resources and occupancy on each GPU, read from the driver once.
#pragma once

#include <atomic>
#include <launchfit/model/launch_plan.hpp>
#include <launchfit/planner/kernel_fit.hpp>
#include <launchfit/planner/kernel_name.hpp>
#include <launchfit/runtime/any_kernel.hpp>
#include <launchfit/runtime/code_place.hpp>
#include <launchfit/runtime/device_cache.hpp>
#include <launchfit/runtime/probes.hpp>
#include <launchfit/runtime/unloading.hpp>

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

/// What is known of one kernel on one GPU. None of it changes, and none depends on a launch's size,
/// so the cache is as large as the program's kernels.
struct kernel_facts {
  // NOLINTNEXTLINE(readability-redundant-member-init)
  kernel_key key{};
  bool logged = false;   ///< LAUNCHFIT_LOG
  bool checked = false;  ///< LAUNCHFIT_CHECK
  bool tuned = false;    ///< LAUNCHFIT_TUNING_FILE or LAUNCHFIT_LEARN
  bool learns = false;   ///< LAUNCHFIT_LEARN
  bool has_symbol = false;
  bool grid_counts_clusters = false;
  bool may_be_unloaded = false;
  /// The most dynamic shared bytes that the driver can be made to accept, whatever is emulated.
  int shared_ceiling = 0;
  kernel_calls calls = calls_of<runtime_calls>();
  kernel_fit fit;

  /// Whether it came from a module that the program loaded, and not from the program's own code.
  bool is_loaded() const { return key.fingerprint != 0; }
};

struct kernel_entry : kernel_facts {
  LAUNCHFIT_COLD kernel_entry(const kernel_facts& facts, std::string its_name, int shared_bytes)
      : kernel_facts(facts), shared_allowed(shared_bytes), name(std::move(its_name)) {
    fit.name = name.c_str();
  }

  kernel_entry* next = nullptr;
  /// The dynamic shared bytes that the driver is known to accept.
  std::atomic<int> shared_allowed;
  /// For one that may be unloaded, the count of unloads at which it was last read.
  std::atomic<std::uint64_t> unloads{0};
  std::string name;
};

/// The driver's calls leave no error pending, and need this thread's context.
template <class Errand>
void ask_quietly(const kernel_facts& kernel, Errand errand) {
  if (kernel.is_loaded()) {
    errand();
  } else {
    keeping_pending_error(kernel.key.device, errand);
  }
}

LAUNCHFIT_COLD inline std::string name_by_address(const void* kernel) {
  return text({"The kernel at ", address_text(kernel)});
}

/// A tuning file needs a name that outlasts the run.
LAUNCHFIT_COLD inline std::string name_by_place(const void* kernel) {
  const std::string place = environment().tuning_file.empty() ? "" : place_in_file(kernel);
  return place.empty() ? name_by_address(kernel) : text({"The kernel at ", place});
}

LAUNCHFIT_COLD inline status unreadable_kernel(const char* name, const device_limits& gpu,
                                               cudaError_t code) {
  const std::string what = text({name, " cannot launch on ", describe(gpu)});
  // Before CUDA 10.1 a missing image was reported as an invalid function.
  if (code != cudaErrorNoKernelImageForDevice && code != cudaErrorInvalidDeviceFunction) {
    return cuda_failure(what, code);
  }
  return failure_of(
      reason::no_kernel_code,
      {what, ":\nthe program holds no code for it that runs on sm_", gpu.sm,
       code == cudaErrorInvalidDeviceFunction ? ", or it is not a __global__ function" : "",
       ".\nCompile with -gencode arch=compute_", gpu.sm, ",code=sm_", gpu.sm, ", or add ", gpu.sm,
       " to CMAKE_CUDA_ARCHITECTURES."},
      code);
}

/// What CUDA says of a kernel.
struct kernel_report {
  cudaError_t code = cudaSuccess;
  cudaFuncAttributes attributes{};
  cluster_demand cluster;
  const char* symbol = nullptr;
};

LAUNCHFIT_COLD inline void read_required_block(kernel_facts& kernel) {
  block_demand demand;
  ask_quietly(kernel, [&] {
    demand = probe_required_block(kernel.calls, kernel.key.kernel, kernel.fit.kernel);
  });
  kernel.fit.kernel.required_block = demand.block;
  kernel.grid_counts_clusters = demand.grid_counts_clusters;
  kernel.fit.classify();
}

LAUNCHFIT_COLD inline int read_max_cluster_blocks(const kernel_facts& kernel, cudaStream_t stream) {
  int most = 0;
  ask_quietly(kernel, [&] {
    most = probe_max_cluster_blocks(kernel.calls, kernel.key.kernel, kernel.fit.kernel.cluster,
                                    stream);
  });
  return most;
}

/// Asks the driver, so that a GPU newer than our model still gets true answers.
LAUNCHFIT_COLD inline cudaError_t read_fit(kernel_facts& entry, const kernel_report& report,
                                           const device_entry& device) {
  const device_limits& gpu = device.effective;
  const cudaFuncAttributes& attributes = report.attributes;
  cudaError_t code = cudaSuccess;
  const auto driver_blocks = [&](int threads) {
    int blocks = 0;
    if (code == cudaSuccess)
      code = entry.calls.resident_blocks(entry.key.kernel, threads, 0, blocks);
    return blocks;
  };

  kernel_resources resources;
  resources.registers = attributes.numRegs;
  resources.static_shared = static_cast<std::int64_t>(attributes.sharedSizeBytes);
  resources.stack_bytes = static_cast<std::int64_t>(attributes.localSizeBytes);
  resources.compiled_sm = attributes.ptxVersion;
  // The attribute is the lesser of the launch bounds and what registers allow. The occupancy API
  // ignores launch bounds, so if it has room for one thread more, the bounds are the limit.
  const int driver_max_threads = attributes.maxThreadsPerBlock;
  const bool bounded =
      driver_max_threads < gpu.max_threads_per_block && driver_blocks(driver_max_threads + 1) > 0;
  if (bounded) resources.max_threads = driver_max_threads;
  resources.cluster = report.cluster.size;

  entry.fit = tabulate_fit(gpu, resources, [&](int threads) {
    if (threads > driver_max_threads) return 0;
    if (gpu.source != limits_source::emulated) return driver_blocks(threads);
    return smaller(driver_blocks(threads), blocks_per_sm(gpu, resources, threads));
  });
  entry.fit.has_launch_attributes = LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES;
  entry.fit.needs_cluster |= report.cluster.is_required;
  const std::int64_t threads = std::int64_t{device.real.max_threads_per_sm} * device.real.sm_count;
  entry.fit.stack_room = smaller(entry.fit.stack_room, device.memory_bytes / threads);
  entry.fit.classify();
  entry.shared_ceiling =
      device.real.shared_bytes_opt_in - static_cast<int>(attributes.sharedSizeBytes);
  if (code != cudaSuccess) return code;

  if (LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES && gpu.sm >= 90)
    entry.fit.kernel.max_cluster_blocks = read_max_cluster_blocks(entry, cudaStreamPerThread);
  // In CUDA C++ only __block_size__ requires a block, and it shows as a cluster that need not be
  // set.
  const bool has_block_size = report.cluster.size.x != 0 && !report.cluster.is_required;
  if (entry.is_loaded() || has_block_size) read_required_block(entry);
  return cudaSuccess;
}

inline append_only_table<kernel_entry, 12>& kernel_cache() {
  static append_only_table<kernel_entry, 12> cache;
  return cache;
}

inline bool is_same_kernel(const kernel_entry& a, const kernel_entry& b) {
  const kernel_resources& x = a.fit.kernel;
  const kernel_resources& y = b.fit.kernel;
  return a.name == b.name && a.fit.max_threads == b.fit.max_threads &&
         a.fit.needs_cluster == b.fit.needs_cluster && x.registers == y.registers &&
         x.static_shared == y.static_shared && x.stack_bytes == y.stack_bytes &&
         x.max_threads == y.max_threads && x.compiled_sm == y.compiled_sm &&
         x.cluster == y.cluster && x.max_cluster_blocks == y.max_cluster_blocks &&
         x.required_block == y.required_block;
}

/// Takes an entry from `new`. A kernel that was loaded in another's place supersedes that one.
LAUNCHFIT_COLD inline kernel_entry* keep(kernel_entry* fresh) {
  kernel_entry* const earlier = kernel_cache().find(fresh->key);
  if (earlier == nullptr || !is_same_kernel(*earlier, *fresh))
    return kernel_cache().insert(fresh, earlier != nullptr);
  if (fresh->may_be_unloaded) earlier->shared_allowed = fresh->shared_allowed.load();
  delete fresh;
  return earlier;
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
  kernel_facts facts;
  facts.key = key;
  facts.calls = calls;
  facts.has_symbol = report.symbol != nullptr;
  std::string name =
      facts.has_symbol ? short_kernel_name(report.symbol) : name_by_place(key.kernel);

  const pending_error_guard guarded;
  cudaError_t code = report.code;
  if (code == cudaSuccess) code = guarded(read_fit(facts, report, gpu));
  if (code != cudaSuccess) {
    failure = unreadable_kernel(given_name != nullptr ? given_name : name.c_str(), gpu.real, code);
    return nullptr;
  }
  facts.logged = environment().log;
  facts.checked = environment().check;
  // A checked launch waits, and so its time says little.
  facts.learns = environment().learn && !facts.checked;
  facts.tuned = facts.learns || !environment().tuning_file.empty();
  facts.may_be_unloaded = !facts.is_loaded() && may_be_unloaded(key.kernel);
  return keep(
      new kernel_entry(facts, std::move(name), report.attributes.maxDynamicSharedSizeBytes));
}

/// A kernel that is loaded in another's place may differ from it in nothing but its required block,
/// and linked PTX may have one that nothing hints at. This asks again, and returns whether the
/// answer is new. If so, `entry` is replaced.
LAUNCHFIT_COLD inline bool reread_required_block(kernel_entry*& entry) {
  kernel_facts fresh = *entry;
  read_required_block(fresh);
  if (fresh.fit.kernel.required_block == entry->fit.kernel.required_block) return false;
  entry = kernel_cache().insert(new kernel_entry(fresh, entry->name, entry->shared_allowed), true);
  return true;
}

LAUNCHFIT_COLD inline status null_kernel() {
  return failure_of(reason::invalid_argument, {"The kernel is a null pointer."});
}

LAUNCHFIT_COLD inline kernel_report read_compiled_kernel(const void* kernel) {
  const pending_error_guard guarded;
  kernel_report report;
  report.code = guarded(cudaFuncGetAttributes(&report.attributes, kernel));
  if (report.code == cudaSuccess)
    report.code = guarded(read_cluster_demand(kernel, report.attributes, report.cluster));
  // Without a name it goes by its address.
  if (report.code == cudaSuccess) guarded(read_kernel_name(kernel, report.symbol));
  return report;
}

LAUNCHFIT_COLD inline kernel_entry* add_compiled_kernel(kernel_key key, const char* given_name,
                                                        status& failure) {
  if (key.kernel == nullptr) {
    failure = null_kernel();
    return nullptr;
  }
  const std::uint64_t unloads = count_unloads();
  kernel_entry* const entry = add_kernel(key, calls_of<runtime_calls>(),
                                         read_compiled_kernel(key.kernel), given_name, failure);
  if (entry != nullptr) entry->unloads = unloads;
  return entry;
}

struct kernel_finder {
  static auto of(any_kernel kernel) { return kernel.find_loaded_; }
};

/// The kernel's entry for the current GPU, or null with `failure` set. Failures are not cached.
inline kernel_entry* find_kernel(any_kernel kernel, const char* given_name, status& failure) {
  const auto find_loaded = kernel_finder::of(kernel);
  if (LAUNCHFIT_UNLIKELY(find_loaded != nullptr))
    return find_loaded(kernel.address(), given_name, failure);
  kernel_key key(kernel.address());
  const cudaError_t code = read_current_device(key.device);
  if (code != cudaSuccess) {
    failure = no_current_device(code);
    return nullptr;
  }
  kernel_entry* const cached = kernel_cache().find(key);
  const bool is_current = cached != nullptr && (LAUNCHFIT_LIKELY(!cached->may_be_unloaded) ||
                                                cached->unloads == count_unloads());
  return is_current ? cached : add_compiled_kernel(key, given_name, failure);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
