// As much of cuda.h as this library needs, so that it builds without the toolkit. Constants and
// functions have the names that they have there, and tests/preload holds all of it to the real one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <launchfit/model/dims.hpp>

#include "src/driver/device_attributes.hpp"

namespace preload {

using namespace cuda_driver;  // NOLINT(google-build-using-namespace): it is part of cuda.h.

using cuda_result = int;
using handle = void*;

constexpr cuda_result CUDA_SUCCESS = 0;
constexpr cuda_result CUDA_ERROR_INVALID_VALUE = 1;
constexpr cuda_result CUDA_ERROR_INVALID_HANDLE = 400;
constexpr cuda_result CUDA_ERROR_NOT_FOUND = 500;
constexpr cuda_result CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES = 701;
constexpr cuda_result CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE = 720;
constexpr cuda_result CUDA_ERROR_INVALID_CLUSTER_SIZE = 912;

constexpr int CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0;
constexpr int CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES = 1;
constexpr int CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES = 3;
constexpr int CU_FUNC_ATTRIBUTE_NUM_REGS = 4;
constexpr int CU_FUNC_ATTRIBUTE_PTX_VERSION = 5;
constexpr int CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8;
constexpr int CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9;
constexpr int CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH = 11;
constexpr int CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT = 12;
constexpr int CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH = 13;
constexpr int CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14;
constexpr int CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE = 15;

constexpr int CU_LAUNCH_ATTRIBUTE_COOPERATIVE = 2;
constexpr int CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4;
constexpr int CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION = 11;
constexpr int CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE = 13;

constexpr int CU_JIT_ERROR_LOG_BUFFER = 5;
constexpr int CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6;
constexpr int CU_JIT_FALLBACK_STRATEGY = 10;
constexpr int CU_PREFER_PTX = 0;
constexpr int CU_GRAPH_NODE_TYPE_KERNEL = 0;
constexpr int CU_STREAM_CAPTURE_STATUS_NONE = 0;
constexpr int CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM = 2;
constexpr int CU_STREAM_CAPTURE_MODE_RELAXED = 2;
constexpr std::uintptr_t CU_LAUNCH_PARAM_BUFFER_POINTER = 1;
constexpr std::uintptr_t CU_LAUNCH_PARAM_BUFFER_SIZE = 2;
constexpr std::uintptr_t CU_STREAM_PER_THREAD = 2;

/// CUlaunchAttribute
struct launch_attribute {
  int id;
  int padding;
  unsigned value[16];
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
  int type;
  int reserved[3];
  kernel_node_v2 kernel;
  char rest[168];
};

#pragma GCC visibility push(default)
extern "C" {

// Those that this library stands in for, and exports under the same names.

using launch_function = cuda_result(handle function, unsigned grid_x, unsigned grid_y,
                                    unsigned grid_z, unsigned block_x, unsigned block_y,
                                    unsigned block_z, unsigned shared_bytes, handle stream,
                                    void** arguments, void** extra);
using cooperative_function = cuda_result(handle function, unsigned grid_x, unsigned grid_y,
                                         unsigned grid_z, unsigned block_x, unsigned block_y,
                                         unsigned block_z, unsigned shared_bytes, handle stream,
                                         void** arguments);
using configured_function = cuda_result(const launch_config* config, handle function,
                                        void** arguments, void** extra);

// The _ptsz forms take the null stream to be the thread's own.
launch_function cuLaunchKernel, cuLaunchKernel_ptsz;
cooperative_function cuLaunchCooperativeKernel, cuLaunchCooperativeKernel_ptsz;
configured_function cuLaunchKernelEx, cuLaunchKernelEx_ptsz;

cuda_result cuModuleLoad(handle* module, const char* path);
cuda_result cuModuleLoadData(handle* module, const void* image);
cuda_result cuModuleLoadFatBinary(handle* module, const void* image);
cuda_result cuModuleLoadDataEx(handle* module, const void* image, unsigned count, void* options,
                               void** values);
cuda_result cuLibraryLoadData(handle* library, const void* image, void* options, void** values,
                              unsigned count, void* library_options, void** library_values,
                              unsigned library_count);
cuda_result cuLibraryLoadFromFile(handle* library, const char* path, void* options, void** values,
                                  unsigned count, void* library_options, void** library_values,
                                  unsigned library_count);
cuda_result cuLibraryGetModule(handle* module, handle library);
cuda_result cuModuleGetFunction(handle* function, handle module, const char* name);
cuda_result cuLibraryGetKernel(handle* kernel, handle library, const char* name);
cuda_result cuKernelGetFunction(handle* function, handle kernel);
cuda_result cuModuleUnload(handle module);
cuda_result cuLibraryUnload(handle library);
cuda_result cuCtxDestroy_v2(handle context);
cuda_result cuDevicePrimaryCtxReset(int device);
cuda_result cuDevicePrimaryCtxReset_v2(int device);
cuda_result cuDevicePrimaryCtxRelease(int device);
cuda_result cuDevicePrimaryCtxRelease_v2(int device);

cuda_result cuFuncSetAttribute(handle function, int attribute, int value);
cuda_result cuFuncSetCacheConfig(handle function, int preference);
cuda_result cuKernelSetAttribute(int attribute, int value, handle kernel, int device);
cuda_result cuKernelSetCacheConfig(handle kernel, int preference, int device);

cuda_result cuGraphKernelNodeGetParams(handle node, kernel_node* parameters);
cuda_result cuGraphKernelNodeGetParams_v2(handle node, kernel_node_v2* parameters);
cuda_result cuGraphNodeGetParams(handle node, any_node* parameters);
cuda_result cuGraphKernelNodeSetParams(handle node, const kernel_node* parameters);
cuda_result cuGraphKernelNodeSetParams_v2(handle node, const kernel_node_v2* parameters);
cuda_result cuGraphNodeSetParams(handle node, any_node* parameters);
cuda_result cuGraphExecKernelNodeSetParams(handle runnable, handle node,
                                           const kernel_node* parameters);
cuda_result cuGraphExecKernelNodeSetParams_v2(handle runnable, handle node,
                                              const kernel_node_v2* parameters);
cuda_result cuGraphExecNodeSetParams(handle runnable, handle node, any_node* parameters);
cuda_result cuGraphAddKernelNode(handle* node, handle graph, const handle* after, std::size_t count,
                                 const kernel_node* parameters);
cuda_result cuGraphAddKernelNode_v2(handle* node, handle graph, const handle* after,
                                    std::size_t count, const kernel_node_v2* parameters);
cuda_result cuGraphAddNode(handle* node, handle graph, const handle* after, std::size_t count,
                           any_node* parameters);
cuda_result cuGraphAddNode_v2(handle* node, handle graph, const handle* after, const void* edges,
                              std::size_t count, any_node* parameters);
cuda_result cuGraphKernelNodeSetAttribute(handle node, int id, const void* value);
cuda_result cuGraphKernelNodeCopyAttributes(handle to, handle from);

cuda_result cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags);
cuda_result cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags,
                                void* status);

// Those that it, or a test, only calls.

cuda_result cuCtxGetCurrent(handle* context);
cuda_result cuCtxGetDevice(int* device);
cuda_result cuCtxPopCurrent_v2(handle* context);
cuda_result cuCtxPushCurrent_v2(handle context);
cuda_result cuDeviceGetAttribute(int* value, int attribute, int device);
cuda_result cuDeviceGetName(char* name, int size, int device);
cuda_result cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* is_active);
cuda_result cuFuncGetAttribute(int* value, int attribute, handle function);
cuda_result cuFuncGetModule(handle* module, handle function);
cuda_result cuFuncGetName(const char** name, handle function);
cuda_result cuFuncGetParamInfo(handle function, std::size_t index, std::size_t* offset,
                               std::size_t* size);
cuda_result cuGetErrorString(cuda_result error, const char** description);
cuda_result cuKernelGetAttribute(int* value, int attribute, handle kernel, int device);
cuda_result cuKernelGetName(const char** name, handle kernel);
cuda_result cuGraphKernelNodeGetAttribute(handle node, int id, void* value);
cuda_result cuGraphLaunch(handle runnable, handle stream);
cuda_result cuModuleGetGlobal_v2(std::uint64_t* address, std::size_t* bytes, handle module,
                                 const char* name);
cuda_result cuStreamBeginCapture(handle stream);
cuda_result cuStreamIsCapturing(handle stream, int* status);
cuda_result cuThreadExchangeStreamCaptureMode(int* mode);
}
#pragma GCC visibility pop

}  // namespace preload
