// Every test for a CUDA feature newer than 9.2, the DRIVE PX2's toolkit, and the small uses of
// them.
#pragma once

#include <launchfit/model/device_limits.hpp>
#include <launchfit/model/dims.hpp>
#include <launchfit/runtime/config.hpp>

// Define it lower to use only what an older toolkit has.
#ifndef LAUNCHFIT_CUDART_VERSION
#define LAUNCHFIT_CUDART_VERSION CUDART_VERSION
#endif

#define LAUNCHFIT_HAS_POINTER_TYPES (LAUNCHFIT_CUDART_VERSION >= 10000)
#define LAUNCHFIT_HAS_GRAPHS (LAUNCHFIT_CUDART_VERSION >= 10000)
#define LAUNCHFIT_HAS_HOST_FUNCTIONS (LAUNCHFIT_CUDART_VERSION >= 10000)
#define LAUNCHFIT_HAS_CAPTURE (LAUNCHFIT_CUDART_VERSION >= 10000)
#define LAUNCHFIT_HAS_DRIVER_ERROR_CODES (LAUNCHFIT_CUDART_VERSION >= 10010)
#define LAUNCHFIT_HAS_CAPTURE_MODES (LAUNCHFIT_CUDART_VERSION >= 10010)
#define LAUNCHFIT_HAS_BFLOAT16 (LAUNCHFIT_CUDART_VERSION >= 11000)
#define LAUNCHFIT_HAS_ASYNC_COPIES (LAUNCHFIT_CUDART_VERSION >= 11000)
#define LAUNCHFIT_HAS_CUB (LAUNCHFIT_CUDART_VERSION >= 11000)
#define LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES (LAUNCHFIT_CUDART_VERSION >= 11080)
#define LAUNCHFIT_HAS_BULK_COPIES (LAUNCHFIT_CUDART_VERSION >= 12000)
#define LAUNCHFIT_HAS_CLUSTER_ATTRIBUTES (LAUNCHFIT_CUDART_VERSION >= 12000)
#define LAUNCHFIT_HAS_LIBRARY_KERNELS (LAUNCHFIT_CUDART_VERSION >= 12000)
#define LAUNCHFIT_HAS_MEMORY_POOLS (LAUNCHFIT_CUDART_VERSION >= 12000)
#define LAUNCHFIT_HAS_KERNEL_NAMES (LAUNCHFIT_CUDART_VERSION >= 12030)
#define LAUNCHFIT_HAS_CAPTURED_DEPENDENCIES (LAUNCHFIT_CUDART_VERSION >= 12030)
#define LAUNCHFIT_HAS_GREEN_CONTEXTS (LAUNCHFIT_CUDART_VERSION >= 12050)
#define LAUNCHFIT_HAS_ENTRY_POINTS (LAUNCHFIT_CUDART_VERSION >= 12050)
#define LAUNCHFIT_HAS_TENSOR_MAPS LAUNCHFIT_HAS_ENTRY_POINTS

#if LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES && !LAUNCHFIT_HAS_CLUSTER_ATTRIBUTES
#include <launchfit/runtime/driver_header.hpp>
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline void read_newer_limits(const cudaDeviceProp& properties, device_limits& gpu) {
#if LAUNCHFIT_CUDART_VERSION >= 11000
  gpu.max_blocks_per_sm = properties.maxBlocksPerMultiProcessor;
  gpu.shared_bytes_reserved = static_cast<int>(properties.reservedSharedMemPerBlock);
#else
  // Right for every GPU that these toolkits compile for.
  gpu.max_blocks_per_sm = properties.major == 3 || gpu.sm == 75 ? 16 : 32;
  gpu.shared_bytes_reserved = 0;
#endif
}

/// A kernel's __cluster_dims__.
struct cluster_demand {
  bool is_required = false;
  dims size{0, 0, 0};  ///< All 0 if the launch chooses it.
};

inline cudaError_t read_cluster_demand(const void* kernel, const cudaFuncAttributes& attributes,
                                       cluster_demand& cluster) {
  (void)kernel;
#if LAUNCHFIT_HAS_CLUSTER_ATTRIBUTES
  cluster.is_required = attributes.clusterDimMustBeSet != 0;
  if (attributes.requiredClusterWidth != 0) {
    cluster.size = narrow({attributes.requiredClusterWidth, attributes.requiredClusterHeight,
                           attributes.requiredClusterDepth});
  }
#elif LAUNCHFIT_HAS_LAUNCH_ATTRIBUTES
  // CUDA 11.8 has clusters, but only its driver reports them.
  if (attributes.ptxVersion < 90) return cudaSuccess;
  CUfunction function = nullptr;
  void* address = nullptr;
  cudaError_t code = cudaGetFuncBySymbol(&function, kernel);
  if (code == cudaSuccess) code = cudaGetDriverEntryPoint("cuFuncGetAttribute", &address, 0);
  if (code != cudaSuccess || address == nullptr) return code;
  const auto read = [&](CUfunction_attribute attribute) {
    int value = 0;
    (void)reinterpret_cast<decltype(&cuFuncGetAttribute)>(address)(&value, attribute, function);
    return value;
  };
  cluster.is_required = read(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET) != 0;
  if (const int width = read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH)) {
    cluster.size = narrow({width, read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                           read(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)});
  }
#else
  (void)attributes;
  (void)cluster;
#endif
  return cudaSuccess;
}

/// Leaves `mangled` alone where the runtime has no names.
inline cudaError_t read_kernel_name(const void* kernel, const char*& mangled) {
#if LAUNCHFIT_HAS_KERNEL_NAMES
  // An older driver would fail the call, and so replace an error that the caller has not yet read.
  int driver = 0;
  const cudaError_t code = cudaDriverGetVersion(&driver);
  return code == cudaSuccess && driver >= 12030 ? cudaFuncGetName(&mangled, kernel) : code;
#else
  (void)kernel;
  (void)mangled;
  return cudaSuccess;
#endif
}

#if LAUNCHFIT_HAS_ENTRY_POINTS
/// One of the driver's functions, with no libcuda at link time. It has the signature that it had in
/// CUDA `version`, and is null if the driver is older than that.
template <class Function>
Function* driver_function(const char* name, int version) {
  int driver = 0;
  void* address = nullptr;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver < version) return nullptr;
  (void)cudaGetDriverEntryPointByVersion(name, &address, static_cast<unsigned>(version),
                                         cudaEnableLegacyStream, nullptr);
  return reinterpret_cast<Function*>(address);
}
#endif

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
