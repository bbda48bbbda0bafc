// A test-only CUDA runtime with unlike GPUs. It keeps the real one's traps: the occupancy API
// ignores launch bounds, the shared-memory limit can be lowered, and a failure stays pending.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <launchfit/launchfit.hpp>
#include <utility>

namespace fake {

constexpr int px2_discrete = 0;
constexpr int px2_integrated = 1;
constexpr int h100 = 2;  ///< So is every GPU from here to 16.
/// An architecture that our model has never seen, which grants blocks no more than 320 threads.
constexpr int future_gpu = 17;
constexpr int gpu_count = 18;
constexpr std::size_t memory_bytes = std::size_t{80} << 30U;

struct kernel_info {
  launchfit::kernel_resources resources;  ///< A compiled_sm of 0 stands for each GPU's own.
  const char* symbol = "_Z6samplev";
  int gpu_without_code = -1;
  /// As with __block_size__: its cluster need not be set, and a grid counts clusters.
  bool has_block_size = false;
  int shared_bytes_carved_out = 0;  ///< What an SM gives it for shared memory, or 0 for all.
  std::function<void(void**)> run;  ///< Called at each launch, if set.
};

/// Not thread-safe. The fake takes no lock, since one would hide races from ThreadSanitizer.
void add_kernel(const void* address, const kernel_info& info);

/// A kernel that no earlier test has used, known only by its address.
const void* new_kernel(const kernel_info& info);
const void* new_kernel(int registers, int static_shared = 0, int launch_bounds = 1024);

template <class... Parameters, std::size_t... Index>
void call(void (*function)(Parameters...), void** arguments, std::index_sequence<Index...>) {
  (void)arguments;
  function(*static_cast<Parameters*>(arguments[Index])...);
}

/// Makes a host function a kernel. Each launch calls it once.
template <class... Parameters>
void add_function(void (*function)(Parameters...), kernel_info info = {}) {
  info.run = [function](void** arguments) {
    call(function, arguments, std::index_sequence_for<Parameters...>{});
  };
  add_kernel(launchfit::kernel_handle(function).address(), info);
}

struct launch_record {
  int device = -1;
  launchfit::dims grid;
  launchfit::dims block;
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
  bool per_thread_default_stream = false;
  launchfit::launch_modes modes;
  int priority = 0;
};

/// What the calling thread has done, and the errors to give it.
struct thread_state {
  int visible_gpus = gpu_count;
  int device = 0;
  int calls = 0;
  int queries = 0;  ///< Calls for properties, attributes or occupancy.
  int attempts = 0;
  int launches = 0;  ///< Attempts that succeeded.
  launch_record last;
  cudaError_t pending = cudaSuccess;
  cudaError_t fail_everything = cudaSuccess;
  cudaError_t fail_launches = cudaSuccess;
  cudaError_t fault = cudaSuccess;  ///< The next wait finds it, and from then on everything fails.
  int waits = 0;
  double clock_seconds = 0;    ///< What events record. Only a test's own kernels advance it.
  bool gpu_is_behind = false;  ///< No event has been reached.
  int host_functions = 0;
  int events_created = 0;
  int events_destroyed = 0;
  bool lacks_events = false;
  bool lacks_pinned_memory = false;
  bool capturing = false;
  bool peer_access = false;
  bool addresses_host_memory = false;
};

thread_state& self();

/// Clears the calling thread's state, and makes `device` current.
void start_on(int device);

/// Changes a kernel without resetting it, as cudaFuncSetAttribute can.
kernel_info& info_of(const void* kernel);

int shared_limit(const void* kernel);

/// Not thread-safe.
void add_driver_function(const char* name, void* address);

/// Frees every event and all that cudaHostAlloc gave, as a reset does. Not thread-safe.
void destroy_context();

/// A stream of a green context.
cudaStream_t green_stream();
constexpr int green_sms = 8;
/// Clusters fit on only this many SMs.
constexpr int sms_in_clusters = 120;

/// Runs one API call, with the bookkeeping that all of them share.
template <class Body>
cudaError_t api(Body body) {
  ++self().calls;
  const cudaError_t code = self().fail_everything != cudaSuccess ? self().fail_everything : body();
  if (code != cudaSuccess) self().pending = code;
  return code;
}

}  // namespace fake
