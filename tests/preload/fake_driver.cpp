// A libcuda.so.1 for tests. Its one GPU is an sm_75 whose blocks may hold 32K registers, or with
// FAKE_SM=62 a Jetson TX2. Every kernel has 48, so 640 threads fit. A twin under bounds
// may have 1024, and with FAKE_JIT=broken none compiles. It prints each launch that it accepts.
// With OLD_DRIVER it has only what CUDA 9.2's has.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

#include "src/preload/cuda.hpp"

// In its namespace, a definition that differs from our copy of cuda.h does not compile.
namespace preload {
namespace {

/// As a real driver may, it gives out the same handles again and again.
int the_module;
std::string the_kernel;
bool is_library_kernel = false;
bool is_capturing = false;
kernel_node the_node;
int max_dynamic_shared = 49152;
int twin_module;
int twin_threads = 0;  ///< Its address is the twin's handle.

int architecture() {
  const char* const chosen = std::getenv("FAKE_SM");
  return chosen != nullptr ? std::stoi(chosen) : 75;
}

int max_threads_of(handle function) { return function == &twin_threads ? twin_threads : 640; }

int submit(const char* form, handle function, const unsigned* grid, const unsigned* block,
           unsigned shared_bytes) {
  const bool fits = static_cast<int>(block[0] * block[1] * block[2]) <= max_threads_of(function);
  if (!fits || static_cast<int>(shared_bytes) > max_dynamic_shared || grid[0] == 0 ||
      grid[1] > 65535) {
    std::puts("rejected");
    return fits ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
  }
  if (is_capturing) {
    the_node = {&the_kernel,
                {grid[0], grid[1], grid[2]},
                {block[0], block[1], block[2]},
                shared_bytes,
                nullptr,
                nullptr};
    return 0;
  }
  std::printf("%s %s: %u x %u threads, in blocks of %u x %u\n", form,
              function == &twin_threads ? "twin" : the_kernel.c_str(), grid[0] * block[0],
              grid[1] * block[1], block[0], block[1]);
  return 0;
}

int attribute_of_kernel(int* value, int attribute, handle function) {
  const std::map<int, int> known{
      {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, max_threads_of(function)},
      {CU_FUNC_ATTRIBUTE_NUM_REGS, 48},
      {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, max_dynamic_shared}};
  *value = known.count(attribute) != 0 ? known.at(attribute) : 0;
  return 0;
}

template <class Value>
int give(Value* to, Value value) {
  *to = value;
  return 0;
}

int give_kernel(handle* function, const char* name, bool of_library) {
  the_kernel = name;
  is_library_kernel = of_library;
  return give<handle>(function, &the_kernel);
}

}  // namespace

extern "C" {

int cuInit(unsigned) { return 0; }
int cuDeviceGetCount(int* count) { return give(count, 1); }
int cuCtxGetDevice(int* device) { return give(device, 0); }
int cuCtxGetCurrent(handle* context) { return give<handle>(context, &is_library_kernel); }
int cuDevicePrimaryCtxReset(int) { return 0; }
int cuDeviceGetName(char* name, int size, int) {
  return std::snprintf(name, static_cast<std::size_t>(size), "Fake GPU") < 0 ? 1 : 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int) {
  const int sm = architecture();
  const std::map<int, int> known{
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 49152},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, sm == 75 ? 65536 : 49152},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 32768},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 2},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, sm == 75 ? 1024 : 2048},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, sm / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, sm % 10},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 65536},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536}};
  return known.count(attribute) != 0 ? give(value, known.at(attribute)) : CUDA_ERROR_INVALID_VALUE;
}

int cuModuleLoad(handle* module, const char*) { return give<handle>(module, &the_module); }
int cuModuleLoadData(handle* module, const void*) { return give<handle>(module, &the_module); }
int cuModuleLoadDataEx(handle* module, const void* image, unsigned, void*, void**) {
  const char* const text = static_cast<const char*>(image);
  if (std::strstr(text, "launchfit_launch") == nullptr) return give<handle>(module, &the_module);
  if (std::getenv("FAKE_JIT") != nullptr) return CUDA_ERROR_INVALID_VALUE;
  twin_threads = std::strstr(text, ".maxnreg") != nullptr ? 1024 : 640;
  return give<handle>(module, &twin_module);
}
int cuModuleUnload(handle module) {
  if (module == &twin_module) std::puts("twin unloaded");
  return 0;
}
int cuCtxPushCurrent_v2(handle) { return 0; }
int cuFuncSetAttribute(handle, int, int value) {
  return value <= 65536 ? give(&max_dynamic_shared, value) : CUDA_ERROR_INVALID_VALUE;
}
int cuModuleGetFunction(handle* function, handle module, const char* name) {
  if (module == &twin_module) return give<handle>(function, &twin_threads);
  return give_kernel(function, name, false);
}
int cuFuncGetAttribute(int* value, int attribute, handle function) {
  return is_library_kernel && function != &twin_threads
             ? CUDA_ERROR_INVALID_HANDLE
             : attribute_of_kernel(value, attribute, function);
}

#define LAUNCH(name, ...)                                                                  \
  int name(handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, \
           unsigned y, unsigned z, unsigned shared_bytes, __VA_ARGS__) {                   \
    const unsigned sizes[] = {grid_x, grid_y, grid_z, x, y, z};                            \
    return submit(#name, function, sizes, sizes + 3, shared_bytes);                        \
  }
LAUNCH(cuLaunchKernel, handle, void**, void**)
LAUNCH(cuLaunchKernel_ptsz, handle, void**, void**)
LAUNCH(cuLaunchCooperativeKernel, handle, void**)

#ifndef OLD_DRIVER
// There is one graph, with one node.
int cuStreamBeginCapture(handle) { return give(&is_capturing, true); }
int cuStreamIsCapturing(handle, int* status) { return give(status, is_capturing ? 1 : 0); }
int cuGraphKernelNodeGetParams(handle, kernel_node* parameters) {
  return give(parameters, the_node);
}
int cuGraphKernelNodeSetParams(handle, const kernel_node* parameters) {
  return give(&the_node, *parameters);
}
int cuGraphLaunch(handle, handle) {
  is_capturing = false;
  const unsigned sizes[] = {the_node.grid.x,  the_node.grid.y,  the_node.grid.z,
                            the_node.block.x, the_node.block.y, the_node.block.z};
  return submit("cuGraphLaunch", the_node.function, sizes, sizes + 3, the_node.shared_bytes);
}

int cuLibraryLoadData(handle* library, const void*, void*, void**, unsigned, void*, void**,
                      unsigned) {
  return give<handle>(library, &the_module);
}
int cuLibraryGetKernel(handle* kernel, handle, const char* name) {
  return give_kernel(kernel, name, true);
}
int cuKernelGetAttribute(int* value, int attribute, handle kernel, int) {
  return attribute_of_kernel(value, attribute, kernel);
}

int cuLaunchKernelEx(const launch_config* config, handle function, void**, void**) {
  const unsigned sizes[] = {config->grid.x,  config->grid.y,  config->grid.z,
                            config->block.x, config->block.y, config->block.z};
  return submit("cuLaunchKernelEx", function, sizes, sizes + 3, config->shared_bytes);
}

int cuGetProcAddress_v2(const char* name, void** function, int, std::uint64_t flags, void*) {
  const std::map<std::string, void*> known{
      {"cuLibraryLoadData", reinterpret_cast<void*>(cuLibraryLoadData)},
      {"cuLibraryGetKernel", reinterpret_cast<void*>(cuLibraryGetKernel)},
      {"cuLaunchKernelEx", reinterpret_cast<void*>(cuLaunchKernelEx)},
      {"cuLaunchKernel",
       reinterpret_cast<void*>(flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
                                   ? cuLaunchKernel_ptsz
                                   : cuLaunchKernel)}};
  return give(function, known.at(name));
}
#endif
}

}  // namespace preload
