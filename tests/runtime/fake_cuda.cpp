#include "tests/runtime/fake_cuda.hpp"

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "tests/support/nvidia_occupancy.hpp"

namespace lf = launchfit;

namespace fake {
namespace {

constexpr int default_shared_limit = 49152;

/// A LAUNCHFIT_EMULATE that is meant for the real GPU's tests must not narrow the fake's GPUs, so
/// these tests take the library's variables under other names.
const bool environment_is_set = [] {
  for (const std::string name : {"LAUNCHFIT_EMULATE", "LAUNCHFIT_LOG", "LAUNCHFIT_CHECK",
                                 "LAUNCHFIT_LEARN", "LAUNCHFIT_TUNING_FILE"}) {
    const char* const value = std::getenv(("FAKE_" + name).c_str());
    setenv(name.c_str(), value != nullptr ? value : "", 1);
  }
  return true;
}();

struct kernel_state {
  kernel_info info;
  std::array<std::atomic<int>, gpu_count> shared_limits;

  void reset(int device) {
    limit_on(device) = default_shared_limit - static_cast<int>(info.resources.static_shared);
  }
  std::atomic<int>& limit_on(int device) {
    return shared_limits.at(static_cast<std::size_t>(device));
  }
  int limit() { return limit_on(self().device).load(std::memory_order_relaxed); }
};

std::map<const void*, kernel_state>& kernels() {
  static auto* const all = new std::map<const void*, kernel_state>;
  return *all;
}

const lf::device_limits& limits_of(int device) {
  static const lf::device_limits gpus[] = {lf::profile("px2-dgpu"), lf::profile("px2-igpu"),
                                           lf::profile("h100")};
  return gpus[std::min(device, int{h100})];
}

int resident_blocks(kernel_state& kernel, int threads, std::size_t shared_bytes) {
  if (self().device == future_gpu && threads > 320) return 0;
  const lf::device_limits& gpu = limits_of(self().device);
  const int blocks = nvidia_blocks_per_sm(gpu, kernel.info.resources, threads, shared_bytes,
                                          static_cast<std::size_t>(kernel.limit()));
  if (kernel.info.shared_bytes_carved_out == 0) return blocks;
  const int each = static_cast<int>(shared_bytes) + gpu.shared_bytes_reserved;
  return std::min(blocks, std::max(1, kernel.info.shared_bytes_carved_out / each));
}

/// What the driver checks of a launch and of a graph's node alike. It sets both to what would run.
cudaError_t check_shape(const kernel_info& info, dim3& grid, dim3& block) {
  const lf::dims& required = info.resources.required_block;
  const lf::dims& cluster = info.resources.cluster;
  const lf::dims given{block.x, block.y, block.z};
  if (required.x != 0 && given != required && given != lf::dims{}) return cudaErrorInvalidValue;
  if (required.x != 0) block = required;
  if (info.has_block_size) grid = {grid.x * cluster.x, grid.y * cluster.y, grid.z * cluster.z};
  if (cluster.x != 0 && grid.x % cluster.x != 0) return cudaErrorInvalidClusterSize;
  return given.count() > info.resources.max_threads ? cudaErrorInvalidValue : cudaSuccess;
}

template <class Body>
cudaError_t kernel_api(const void* address, int& counter, Body body) {
  ++counter;
  return api([&] {
    const auto found = kernels().find(address);
    if (found == kernels().end()) return cudaErrorInvalidDeviceFunction;
    if (found->second.info.gpu_without_code == self().device)
      return cudaErrorNoKernelImageForDevice;
    return body(found->second);
  });
}

cudaError_t launch(const void* address, dim3 grid, dim3 block, void** arguments,
                   std::size_t shared_bytes, cudaStream_t stream, bool per_thread,
                   const lf::launch_modes& modes = {}, int priority = 0) {
  return kernel_api(address, self().attempts, [&](kernel_state& kernel) {
    if (self().fail_launches != cudaSuccess) return self().fail_launches;
    const cudaError_t misshapen = check_shape(kernel.info, grid, block);
    if (misshapen != cudaSuccess) return misshapen;
    if (modes.cluster.count() > kernel.info.resources.max_cluster_blocks)
      return cudaErrorInvalidClusterSize;
    const int threads = static_cast<int>(block.x * block.y * block.z);
    if (grid.x == 0 || grid.y > 65535 || grid.z > 65535 || block.z > 64 ||
        kernel.info.resources.stack_bytes > 523712 ||
        shared_bytes > static_cast<std::size_t>(kernel.limit())) {
      return cudaErrorInvalidValue;
    }
    const int resident = resident_blocks(kernel, threads, shared_bytes);
    if (resident <= 0) return cudaErrorLaunchOutOfResources;
    const int sms = stream == green_stream() ? green_sms : limits_of(self().device).sm_count;
    if (modes.cooperative && lf::dims{grid.x, grid.y, grid.z}.count() > resident * sms) {
      return cudaErrorCooperativeLaunchTooLarge;
    }
    ++self().launches;
    self().last = {self().device,
                   {grid.x, grid.y, grid.z},
                   {block.x, block.y, block.z},
                   shared_bytes,
                   stream,
                   stream == cudaStreamPerThread || (per_thread && stream == nullptr),
                   modes,
                   priority};
    if (kernel.info.run) kernel.info.run(arguments);
    return cudaSuccess;
  });
}

cudaError_t launch(const void* address, const cudaLaunchConfig_t& config, void** arguments,
                   bool per_thread) {
  lf::launch_modes modes;
  int priority = 0;
  for (unsigned i = 0; i < config.numAttrs; ++i) {
    const cudaLaunchAttributeID id = config.attrs[i].id;
    const cudaLaunchAttributeValue& value = config.attrs[i].val;
    if (id == cudaLaunchAttributeCooperative) modes.cooperative = value.cooperative == 1;
    if (id == cudaLaunchAttributePriority) priority = value.priority;
    if (id == cudaLaunchAttributeClusterDimension) {
      modes.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    }
    if (id == cudaLaunchAttributeProgrammaticStreamSerialization) {
      modes.programmatic_dependency = value.programmaticStreamSerializationAllowed == 1;
    }
  }
  return launch(address, config.gridDim, config.blockDim, arguments, config.dynamicSmemBytes,
                config.stream, per_thread, modes, priority);
}

}  // namespace

cudaStream_t green_stream() {
  static int handle = 0;
  return reinterpret_cast<cudaStream_t>(&handle);
}

void add_kernel(const void* address, const kernel_info& info) {
  kernel_state& kernel = kernels()[address];
  kernel.info = info;
  for (int device = 0; device < gpu_count; ++device) kernel.reset(device);
}

const void* new_kernel(const kernel_info& info) {
  const void* const address = new char;  // The map of kernels keeps it.
  add_kernel(address, info);
  return address;
}

const void* new_kernel(int registers, int static_shared, int launch_bounds) {
  kernel_info info;
  info.resources.registers = registers;
  info.resources.static_shared = static_shared;
  info.resources.max_threads = launch_bounds;
  return new_kernel(info);
}

thread_state& self() {
  static thread_local thread_state state;
  return state;
}

void start_on(int device) {
  self() = {};
  self().device = device;
}

kernel_info& info_of(const void* kernel) { return kernels().at(kernel).info; }

int shared_limit(const void* kernel) { return kernels().at(kernel).limit(); }

}  // namespace fake

using fake::kernel_state;
using fake::self;

// Parameters are named as in NVIDIA's declarations.
extern "C" {

cudaError_t cudaPeekAtLastError() { return self().pending; }
cudaError_t cudaGetLastError() { return std::exchange(self().pending, cudaSuccess); }

const char* cudaGetErrorString(cudaError_t /*error*/) { return "a fake error"; }
const char* cudaGetErrorName(cudaError_t error) {
  return error == cudaErrorIllegalAddress ? "cudaErrorIllegalAddress" : "cudaErrorOther";
}

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  *driverVersion = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = self().device;
  return fake::api([] { return cudaSuccess; });
}

cudaError_t cudaSetDevice(int device) {
  self().device = device;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = self().visible_gpus;
  return fake::api([] { return cudaSuccess; });
}

cudaError_t cudaDeviceReset() {
  for (auto& kernel : fake::kernels()) kernel.second.reset(self().device);
  fake::destroy_context();
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  ++self().queries;
  return fake::api([&] {
    if (device < 0 || device >= fake::gpu_count) return cudaErrorInvalidDevice;
    const lf::device_limits& gpu = fake::limits_of(device);
    const auto bytes = [](int count) { return static_cast<std::size_t>(count); };
    *prop = {};
    (void)std::snprintf(prop->name, sizeof prop->name, "Fake %s", gpu.name);
    prop->major = device == fake::future_gpu ? 25 : gpu.sm / 10;
    prop->minor = gpu.sm % 10;
    prop->multiProcessorCount = gpu.sm_count;
    prop->regsPerBlock = gpu.registers_per_block;
    prop->regsPerMultiprocessor = gpu.registers_per_sm;
    prop->maxThreadsPerBlock = gpu.max_threads_per_block;
    prop->maxThreadsPerMultiProcessor = gpu.max_threads_per_sm;
    prop->maxBlocksPerMultiProcessor = gpu.max_blocks_per_sm;
    prop->sharedMemPerBlock = bytes(gpu.shared_bytes_per_block);
    prop->sharedMemPerBlockOptin = gpu.sm < 70 ? 0 : bytes(gpu.shared_bytes_opt_in);
    prop->sharedMemPerMultiprocessor = bytes(gpu.shared_bytes_per_sm);
    prop->reservedSharedMemPerBlock = bytes(gpu.shared_bytes_reserved);
    prop->cooperativeLaunch = device == fake::px2_integrated ? 0 : 1;
    prop->totalGlobalMem = fake::memory_bytes;
    prop->integrated = gpu.integrated ? 1 : 0;
    return cudaSuccess;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* func) {
  return fake::kernel_api(func, self().queries, [&](kernel_state& kernel) {
    const lf::kernel_resources& resources = kernel.info.resources;
    int most = resources.max_threads;
    while (fake::resident_blocks(kernel, most, 0) == 0) most = (most - 1) / 32 * 32;
    *attr = {};
    attr->numRegs = resources.registers;
    attr->sharedSizeBytes = static_cast<std::size_t>(resources.static_shared);
    attr->maxThreadsPerBlock = most;
    attr->maxDynamicSharedSizeBytes = kernel.limit();
    attr->clusterDimMustBeSet = resources.cluster.x != 0 && !kernel.info.has_block_size ? 1 : 0;
    attr->localSizeBytes = static_cast<std::size_t>(resources.stack_bytes);
    attr->requiredClusterWidth = static_cast<int>(resources.cluster.x);
    attr->requiredClusterHeight = static_cast<int>(resources.cluster.y);
    attr->requiredClusterDepth = static_cast<int>(resources.cluster.z);
    attr->binaryVersion = fake::limits_of(self().device).sm;
    attr->ptxVersion = resources.compiled_sm != 0 ? resources.compiled_sm : attr->binaryVersion;
    return cudaSuccess;
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* func) {
  return fake::kernel_api(func, self().queries, [&](kernel_state& kernel) {
    *name = kernel.info.symbol;
    return cudaSuccess;
  });
}

cudaError_t cudaFuncSetAttribute(const void* func, cudaFuncAttribute attr, int value) {
  return fake::kernel_api(func, self().queries, [&](kernel_state& kernel) {
    const int most = fake::limits_of(self().device).shared_bytes_opt_in;
    if (attr != cudaFuncAttributeMaxDynamicSharedMemorySize ||
        value + kernel.info.resources.static_shared > most) {
      return cudaErrorInvalidValue;
    }
    kernel.limit_on(self().device).store(value, std::memory_order_relaxed);
    self().pending = cudaSuccess;  // As CUDA 13.0 does.
    return cudaSuccess;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* numBlocks, const void* func,
                                                          int blockSize, size_t dynamicSMemSize) {
  return fake::kernel_api(func, self().queries, [&](kernel_state& kernel) {
    *numBlocks = fake::resident_blocks(kernel, blockSize, dynamicSMemSize);
    return cudaSuccess;
  });
}

cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args,
                             size_t sharedMem, cudaStream_t stream) {
  return fake::launch(func, gridDim, blockDim, args, sharedMem, stream, false);
}

cudaError_t cudaLaunchKernel_ptsz(const void* func, dim3 gridDim, dim3 blockDim, void** args,
                                  size_t sharedMem, cudaStream_t stream) {
  return fake::launch(func, gridDim, blockDim, args, sharedMem, stream, true);
}

cudaError_t cudaOccupancyMaxActiveClusters(int* numClusters, const void* func,
                                           const cudaLaunchConfig_t* launchConfig) {
  return fake::kernel_api(func, self().queries, [&](kernel_state& kernel) {
    const dim3 block = launchConfig->blockDim;
    const auto& cluster = launchConfig->attrs[0].val.clusterDim;
    if (lf::dims{cluster.x, cluster.y, cluster.z}.count() >
        kernel.info.resources.max_cluster_blocks)
      return cudaErrorInvalidClusterSize;
    const int resident = fake::resident_blocks(
        kernel, static_cast<int>(block.x * block.y * block.z), launchConfig->dynamicSmemBytes);
    *numClusters =
        resident * fake::sms_in_clusters / static_cast<int>(cluster.x * cluster.y * cluster.z);
    return cudaSuccess;
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* clusterSize, const void* func,
                                                 const cudaLaunchConfig_t* /*launchConfig*/) {
  return fake::kernel_api(func, self().queries, [&](const kernel_state& kernel) {
    *clusterSize = std::max(8, kernel.info.resources.max_cluster_blocks);  // Whatever the bounds.
    return cudaSuccess;
  });
}

cudaError_t cudaGraphCreate(cudaGraph_t* /*pGraph*/, unsigned int /*flags*/) { return cudaSuccess; }
cudaError_t cudaGraphDestroy(cudaGraph_t /*graph*/) { return cudaSuccess; }

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* /*pGraphNode*/, cudaGraph_t /*graph*/,
                                   const cudaGraphNode_t* /*pDependencies*/,
                                   size_t /*numDependencies*/,
                                   const cudaKernelNodeParams* pNodeParams) {
  cudaKernelNodeParams node = *pNodeParams;
  return fake::kernel_api(node.func, self().queries, [&](const kernel_state& kernel) {
    return fake::check_shape(kernel.info, node.gridDim, node.blockDim);
  });
}

cudaError_t cudaLaunchCooperativeKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args,
                                        size_t sharedMem, cudaStream_t stream) {
  return fake::launch(func, gridDim, blockDim, args, sharedMem, stream, false, {{0, 0, 0}, true});
}

cudaError_t cudaLaunchCooperativeKernel_ptsz(const void* func, dim3 gridDim, dim3 blockDim,
                                             void** args, size_t sharedMem, cudaStream_t stream) {
  return fake::launch(func, gridDim, blockDim, args, sharedMem, stream, true, {{0, 0, 0}, true});
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* func, void** args) {
  return fake::launch(func, *config, args, false);
}

cudaError_t cudaLaunchKernelExC_ptsz(const cudaLaunchConfig_t* config, const void* func,
                                     void** args) {
  return fake::launch(func, *config, args, true);
}

}  // extern "C"
