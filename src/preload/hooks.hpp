// The driver's functions that this library stands in for. They are exported under the same names.
#pragma once

#include "src/preload/driver.hpp"

#pragma GCC visibility push(default)
namespace preload {
extern "C" {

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
cuda_result cuGraphKernelNodeSetAttribute(handle node, int id, const void* value);
cuda_result cuGraphKernelNodeCopyAttributes(handle to, handle from);

cuda_result cuGetProcAddress(const char* name, void** function, int version, std::uint64_t flags);
cuda_result cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags,
                                void* status);
}
}  // namespace preload
#pragma GCC visibility pop
