// Each GPU's limits, read from the driver once.
#pragma once

#include <atomic>
#include <launchfit/planner/profiles.hpp>
#include <launchfit/runtime/append_only_table.hpp>
#include <launchfit/runtime/cuda_errors.hpp>
#include <launchfit/runtime/environment.hpp>
#include <launchfit/runtime/toolkit.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

struct device_key {
  int index;

  std::uint64_t hash() const { return static_cast<std::uint64_t>(index); }
  bool operator==(const device_key& other) const { return index == other.index; }
};

struct device_entry {
  device_key key{};
  device_entry* next = nullptr;
  device_limits real;
  device_limits effective;  ///< `real`, narrowed by LAUNCHFIT_EMULATE.
  std::int64_t memory_bytes = 0;
};

inline device_limits limits_from(const cudaDeviceProp& properties) {
  device_limits gpu;
  gpu.set_name(properties.name);
  gpu.source = limits_source::live;
  gpu.sm = properties.major * 10 + properties.minor;
  gpu.sm_count = properties.multiProcessorCount;
  gpu.registers_per_block = properties.regsPerBlock;
  gpu.registers_per_sm = properties.regsPerMultiprocessor;
  gpu.max_threads_per_block = properties.maxThreadsPerBlock;
  gpu.max_threads_per_sm = properties.maxThreadsPerMultiProcessor;
  gpu.shared_bytes_per_block = static_cast<int>(properties.sharedMemPerBlock);
  // A GPU without the opt-in may report 0 for it.
  gpu.shared_bytes_opt_in =
      static_cast<int>(larger(properties.sharedMemPerBlockOptin, properties.sharedMemPerBlock));
  gpu.shared_bytes_per_sm = static_cast<int>(properties.sharedMemPerMultiprocessor);
  gpu.integrated = properties.integrated != 0;
  gpu.cooperative_launch = properties.cooperativeLaunch != 0 ? support::yes : support::no;
  gpu.l2_bytes = properties.l2CacheSize;
  read_newer_limits(properties, gpu);
  return gpu;
}

/// Set once the process is known to see a single GPU, which cannot change afterwards.
inline std::atomic<bool>& has_one_gpu() {
  static std::atomic<bool> known{false};
  return known;
}

/// Asking costs as much as all the rest of a plan, and with one GPU there is no need.
inline cudaError_t read_current_device(int& index) {
  index = 0;
  return has_one_gpu().load(std::memory_order_relaxed) ? cudaSuccess : cudaGetDevice(&index);
}

LAUNCHFIT_COLD inline status read_device(device_entry& entry) {
  const pending_error_guard guarded;
  const int index = entry.key.index;
  const std::string what = text({"Cannot read the limits of GPU ", index});

  int count = 0;
  cudaError_t code = guarded(cudaGetDeviceCount(&count));
  if (code != cudaSuccess) return cuda_failure(what, code);
  has_one_gpu().store(count == 1, std::memory_order_relaxed);
  if (index < 0 || index >= count) {
    return {reason::no_device, text({what, ": this process sees ", counted(count, "GPU"), "."})};
  }

  cudaDeviceProp properties{};
  code = guarded(cudaGetDeviceProperties(&properties, index));
  if (code != cudaSuccess) return cuda_failure(what, code);
  entry.real = entry.effective = limits_from(properties);
  entry.memory_bytes = static_cast<std::int64_t>(properties.totalGlobalMem);

  if (environment().emulate.empty()) return {};
  const profile_row* const profile = find_profile_row(environment().emulate);
  if (profile == nullptr) return unknown_profile("LAUNCHFIT_EMULATE: ", environment().emulate);
  entry.effective = emulate(limits_in(*profile), entry.real);
  return {};
}

inline result<const device_entry*> find_device(int index) {
  static append_only_table<device_entry, 6> cache;
  if (const device_entry* const cached = cache.find({index})) return cached;

  device_entry entry;
  entry.key = {index};
  status outcome = read_device(entry);
  if (!outcome.ok()) return outcome;
  return cache.insert(new device_entry(entry));
}

LAUNCHFIT_COLD inline status no_current_device(cudaError_t code) {
  return cuda_failure("Cannot find the current GPU", code);
}

inline result<const device_entry*> find_current_device() {
  const pending_error_guard guarded;
  int index = 0;
  const cudaError_t code = guarded(read_current_device(index));
  if (code != cudaSuccess) return no_current_device(code);
  return find_device(index);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
