// Lets every call that takes an untyped kernel also take one that was loaded at run time: a
// CUfunction, or a CUkernel, which is a cudaKernel_t. Before CUDA 12.5 it needs libcuda at link
// time.
//
// CUDA says nothing when a module is unloaded, and hands its addresses to the next. So every call
// reads the kernel's attributes and name again, and these are part of the cache's key.
#pragma once

#include <launchfit/launchfit.hpp>
#include <launchfit/runtime/driver_header.hpp>
#include <launchfit/runtime/kernel_cache.hpp>

#if LAUNCHFIT_HAS_ENTRY_POINTS
#define LAUNCHFIT_DRIVER_FUNCTION(name, version) driver_function<decltype(name)>(#name, version)
#else
#define LAUNCHFIT_DRIVER_FUNCTION(name, version) (&(name))
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Since CUDA 10.1 the runtime numbers its errors as the driver does. Before that, the driver's 1,
/// an invalid value, was the runtime's "missing configuration".
inline cudaError_t as_runtime_error(CUresult code) {
#if LAUNCHFIT_HAS_DRIVER_ERROR_CODES
  return static_cast<cudaError_t>(code);
#else
  switch (code) {
    case CUDA_SUCCESS: return cudaSuccess;
    case CUDA_ERROR_INVALID_VALUE: return cudaErrorInvalidValue;
    case CUDA_ERROR_OUT_OF_MEMORY: return cudaErrorMemoryAllocation;
    case CUDA_ERROR_NOT_INITIALIZED: return cudaErrorInitializationError;
    case CUDA_ERROR_DEINITIALIZED: return cudaErrorCudartUnloading;
    case CUDA_ERROR_NO_DEVICE: return cudaErrorNoDevice;
    case CUDA_ERROR_INVALID_DEVICE: return cudaErrorInvalidDevice;
    case CUDA_ERROR_INVALID_IMAGE: return cudaErrorInvalidKernelImage;
    case CUDA_ERROR_INVALID_CONTEXT:
    case CUDA_ERROR_CONTEXT_IS_DESTROYED: return cudaErrorIncompatibleDriverContext;
    case CUDA_ERROR_NO_BINARY_FOR_GPU: return cudaErrorNoKernelImageForDevice;
    case CUDA_ERROR_ECC_UNCORRECTABLE: return cudaErrorECCUncorrectable;
    case CUDA_ERROR_NVLINK_UNCORRECTABLE: return cudaErrorNvlinkUncorrectable;
    case CUDA_ERROR_SHARED_OBJECT_INIT_FAILED: return cudaErrorSharedObjectInitFailed;
    case CUDA_ERROR_OPERATING_SYSTEM: return cudaErrorOperatingSystem;
    case CUDA_ERROR_INVALID_HANDLE: return cudaErrorInvalidResourceHandle;
    case CUDA_ERROR_ILLEGAL_ADDRESS: return cudaErrorIllegalAddress;
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: return cudaErrorLaunchOutOfResources;
    case CUDA_ERROR_LAUNCH_TIMEOUT: return cudaErrorLaunchTimeout;
    case CUDA_ERROR_ASSERT: return cudaErrorAssert;
    case CUDA_ERROR_HARDWARE_STACK_ERROR: return cudaErrorHardwareStackError;
    case CUDA_ERROR_ILLEGAL_INSTRUCTION: return cudaErrorIllegalInstruction;
    case CUDA_ERROR_MISALIGNED_ADDRESS: return cudaErrorMisalignedAddress;
    case CUDA_ERROR_INVALID_ADDRESS_SPACE: return cudaErrorInvalidAddressSpace;
    case CUDA_ERROR_INVALID_PC: return cudaErrorInvalidPc;
    case CUDA_ERROR_LAUNCH_FAILED: return cudaErrorLaunchFailure;
    case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE: return cudaErrorCooperativeLaunchTooLarge;
    case CUDA_ERROR_NOT_PERMITTED: return cudaErrorNotPermitted;
    case CUDA_ERROR_NOT_SUPPORTED: return cudaErrorNotSupported;
    default: return cudaErrorUnknown;
  }
#endif
}

template <class Function, class... Arguments>
cudaError_t call_driver(Function* function, Arguments... arguments) {
  return function == nullptr ? cudaErrorInsufficientDriver
                             : as_runtime_error(function(arguments...));
}

template <class Handle>
Handle* as_handle(const void* address) {
  return static_cast<Handle*>(const_cast<void*>(address));
}

struct driver_calls {
  static cudaError_t resident_blocks(const void* kernel, int threads, std::size_t shared_bytes,
                                     int& blocks) {
    static auto* const ask =
        LAUNCHFIT_DRIVER_FUNCTION(cuOccupancyMaxActiveBlocksPerMultiprocessor, 9000);
    return call_driver(ask, &blocks, as_handle<CUfunc_st>(kernel), threads, shared_bytes);
  }

#if LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES
  template <class Call>
  static cudaError_t with_driver_config(const launch_config& config, Call call) {
    mode_attributes<CUlaunchAttribute> attributes(config.modes);
    const CUlaunchConfig whole{config.grid.x,
                               config.grid.y,
                               config.grid.z,
                               config.block.x,
                               config.block.y,
                               config.block.z,
                               static_cast<unsigned>(config.shared_bytes),
                               config.stream,
                               attributes.list,
                               attributes.count};
    return call(&whole);
  }

  static cudaError_t resident_clusters(const void* kernel, const launch_config& config,
                                       int& clusters) {
    static auto* const ask = LAUNCHFIT_DRIVER_FUNCTION(cuOccupancyMaxActiveClusters, 11080);
    return with_driver_config(config, [&](const CUlaunchConfig* whole) {
      return call_driver(ask, &clusters, as_handle<CUfunc_st>(kernel), whole);
    });
  }

  static cudaError_t largest_cluster(const void* kernel, const launch_config& config, int& blocks) {
    static auto* const ask = LAUNCHFIT_DRIVER_FUNCTION(cuOccupancyMaxPotentialClusterSize, 11080);
    return with_driver_config(config, [&](const CUlaunchConfig* whole) {
      return call_driver(ask, &blocks, as_handle<CUfunc_st>(kernel), whole);
    });
  }

  static cudaError_t launch(const void* kernel, const launch_config& config, void** arguments) {
    static auto* const start = LAUNCHFIT_DRIVER_FUNCTION(cuLaunchKernelEx, 11080);
    return with_driver_config(config, [&](const CUlaunchConfig* whole) {
      return call_driver(start, whole, as_handle<CUfunc_st>(kernel), arguments, nullptr);
    });
  }
#else
  static constexpr decltype(kernel_calls::resident_clusters) resident_clusters = unsupported;
  static constexpr decltype(kernel_calls::largest_cluster) largest_cluster = unsupported;

  static cudaError_t launch(const void* kernel, const launch_config& config, void** arguments) {
    const auto start = [&](auto* function, auto... more) {
      return call_driver(function, as_handle<CUfunc_st>(kernel), config.grid.x, config.grid.y,
                         config.grid.z, config.block.x, config.block.y, config.block.z,
                         static_cast<unsigned>(config.shared_bytes), config.stream, arguments,
                         more...);
    };
    return config.modes.cooperative ? start(cuLaunchCooperativeKernel)
                                    : start(cuLaunchKernel, nullptr);
  }
#endif

#if LAUNCHFIT_HAS_GRAPHS
  static cudaError_t add_to_graph(const void* kernel, const launch_config& config,
                                  void** arguments) {
    static auto* const create = LAUNCHFIT_DRIVER_FUNCTION(cuGraphCreate, 10000);
    static auto* const add = LAUNCHFIT_DRIVER_FUNCTION(cuGraphAddKernelNode, 12000);
    static auto* const destroy = LAUNCHFIT_DRIVER_FUNCTION(cuGraphDestroy, 10000);
    CUDA_KERNEL_NODE_PARAMS launch{};
    launch.func = as_handle<CUfunc_st>(kernel);
    launch.gridDimX = config.grid.x;
    launch.gridDimY = config.grid.y;
    launch.gridDimZ = config.grid.z;
    launch.blockDimX = config.block.x;
    launch.blockDimY = config.block.y;
    launch.blockDimZ = config.block.z;
    launch.kernelParams = arguments;
    CUgraph graph = nullptr;
    CUgraphNode node = nullptr;
    cudaError_t code = call_driver(create, &graph, 0U);
    if (code != cudaSuccess) return code;
    code = call_driver(add, &node, graph, nullptr, std::size_t{0}, &launch);
    (void)call_driver(destroy, graph);
    return code;
  }
#else
  static constexpr decltype(kernel_calls::add_to_graph) add_to_graph = unsupported;
#endif

  static cudaError_t set_shared_limit(const void* kernel, int bytes) {
    static auto* const set = LAUNCHFIT_DRIVER_FUNCTION(cuFuncSetAttribute, 9000);
    return call_driver(set, as_handle<CUfunc_st>(kernel),
                       CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes);
  }
};

/// Also sets `fingerprint`, never to 0, from all that a plan depends on.
inline kernel_report read_loaded_kernel(CUfunction function, std::uint64_t& fingerprint) {
  static auto* const get = LAUNCHFIT_DRIVER_FUNCTION(cuFuncGetAttribute, 9000);
  kernel_report report;
  const auto read = [&](CUfunction_attribute attribute) {
    int value = 0;
    if (report.code == cudaSuccess) report.code = call_driver(get, &value, attribute, function);
    return value;
  };
  // FNV-1a, a word at a time.
  fingerprint = 0xCBF29CE484222325U;
  const auto note = [&](int value) {
    fingerprint = (fingerprint ^ static_cast<unsigned>(value)) * 0x100000001B3U;
    return value;
  };

  cudaFuncAttributes& attributes = report.attributes;
  attributes.numRegs = note(read(CU_FUNC_ATTRIBUTE_NUM_REGS));
  attributes.sharedSizeBytes =
      static_cast<std::size_t>(note(read(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)));
  attributes.localSizeBytes =
      static_cast<std::size_t>(note(read(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)));
  attributes.maxThreadsPerBlock = note(read(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  attributes.ptxVersion = note(read(CU_FUNC_ATTRIBUTE_PTX_VERSION));
  attributes.maxDynamicSharedSizeBytes = read(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
#if LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES
  if (attributes.ptxVersion >= 90) {
    report.cluster.is_required = note(read(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET)) != 0;
    if (const int width = note(read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH))) {
      report.cluster.size = narrow({width, note(read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT)),
                                    note(read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH))});
    }
  }
#endif
#if LAUNCHFIT_HAS_KERNEL_NAMES
  static auto* const get_name = LAUNCHFIT_DRIVER_FUNCTION(cuFuncGetName, 12030);
  if (report.code == cudaSuccess &&
      call_driver(get_name, &report.symbol, function) == cudaSuccess) {
    for (const char* letter = report.symbol; *letter != '\0'; ++letter) note(*letter);
  }
#endif
  fingerprint = larger<std::uint64_t>(fingerprint, 1);
  return report;
}

/// The runtime gives a thread its context at the first call that needs one, and the driver does
/// not.
inline cudaError_t bind_context() {
  static auto* const get_current = LAUNCHFIT_DRIVER_FUNCTION(cuCtxGetCurrent, 9000);
  CUcontext context = nullptr;
  if (call_driver(get_current, &context) == cudaSuccess && context != nullptr) return cudaSuccess;
  return beside_captures([] { return cudaFree(nullptr); });
}

/// `resolve` turns the caller's handle into the current context's function.
template <class Resolve>
kernel_entry* find_loaded_kernel(const void* handle, const char* given_name, status& failure,
                                 Resolve resolve) {
  if (handle == nullptr) {
    failure = null_kernel();
    return nullptr;
  }
  const pending_error_guard guarded;
  kernel_key key(handle);
  cudaError_t code = bind_context();
  if (code == cudaSuccess) code = guarded(read_current_device(key.device));
  if (code != cudaSuccess) {
    failure = no_current_device(code);
    return nullptr;
  }

  CUfunction function = nullptr;
  kernel_report report;
  report.code = resolve(function);
  if (report.code == cudaSuccess) {
    key.kernel = function;
    report = read_loaded_kernel(function, key.fingerprint);
  }
  kernel_entry* const cached = report.code == cudaSuccess ? kernel_cache().find(key) : nullptr;
  if (cached == nullptr)
    return add_kernel(key, calls_of<driver_calls>(), report, given_name, failure);
  // The same kernel, loaded again, is back at its default limit.
  cached->shared_allowed.store(report.attributes.maxDynamicSharedSizeBytes,
                               std::memory_order_release);
  return cached;
}

template <>
struct loaded_kernels<CUfunc_st> {
  static kernel_entry* find(const void* handle, const char* given_name, status& failure) {
    return find_loaded_kernel(handle, given_name, failure, [&](CUfunction& function) {
      function = as_handle<CUfunc_st>(handle);
      return cudaSuccess;
    });
  }
};

#if LAUNCHFIT_HAS_LIBRARY_KERNELS
template <>
struct loaded_kernels<CUkern_st> {
  static kernel_entry* find(const void* handle, const char* given_name, status& failure) {
    return find_loaded_kernel(handle, given_name, failure, [&](CUfunction& function) {
      static auto* const get = LAUNCHFIT_DRIVER_FUNCTION(cuKernelGetFunction, 12000);
      return call_driver(get, &function, as_handle<CUkern_st>(handle));
    });
  }
};
#endif

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE

#undef LAUNCHFIT_DRIVER_FUNCTION
