#include "src/preload/stand_ins.hpp"

#include <cstring>

#include "src/preload/cuda.hpp"
#include "src/preload/driver.hpp"

namespace preload {
namespace {

struct stand_in {
  driver_function real;
  void* (*ours)();
};

// The table is constant from the start, since dlsym may be called before any constructor has run.
#define STAND_IN(name) {driver_function(#name), [] { return reinterpret_cast<void*>(name); }}
stand_in stand_ins[] = {
    STAND_IN(cuLaunchKernel),
    STAND_IN(cuLaunchKernel_ptsz),
    STAND_IN(cuLaunchKernelEx),
    STAND_IN(cuLaunchKernelEx_ptsz),
    STAND_IN(cuLaunchCooperativeKernel),
    STAND_IN(cuLaunchCooperativeKernel_ptsz),
    STAND_IN(cuModuleLoad),
    STAND_IN(cuModuleLoadData),
    STAND_IN(cuModuleLoadDataEx),
    STAND_IN(cuModuleLoadFatBinary),
    STAND_IN(cuModuleGetFunction),
    STAND_IN(cuModuleUnload),
    STAND_IN(cuLibraryLoadData),
    STAND_IN(cuLibraryLoadFromFile),
    STAND_IN(cuLibraryGetModule),
    STAND_IN(cuLibraryGetKernel),
    STAND_IN(cuLibraryUnload),
    STAND_IN(cuKernelGetFunction),
    STAND_IN(cuCtxDestroy_v2),
    STAND_IN(cuDevicePrimaryCtxReset),
    STAND_IN(cuDevicePrimaryCtxReset_v2),
    STAND_IN(cuDevicePrimaryCtxRelease),
    STAND_IN(cuDevicePrimaryCtxRelease_v2),
    STAND_IN(cuFuncSetAttribute),
    STAND_IN(cuFuncSetCacheConfig),
    STAND_IN(cuKernelSetAttribute),
    STAND_IN(cuKernelSetCacheConfig),
    STAND_IN(cuGetProcAddress),
    STAND_IN(cuGetProcAddress_v2),
    STAND_IN(cuGraphKernelNodeGetParams),
    STAND_IN(cuGraphKernelNodeGetParams_v2),
    STAND_IN(cuGraphNodeGetParams),
    STAND_IN(cuGraphKernelNodeSetParams),
    STAND_IN(cuGraphKernelNodeSetParams_v2),
    STAND_IN(cuGraphNodeSetParams),
    STAND_IN(cuGraphExecKernelNodeSetParams),
    STAND_IN(cuGraphExecKernelNodeSetParams_v2),
    STAND_IN(cuGraphExecNodeSetParams),
    STAND_IN(cuGraphAddKernelNode),
    STAND_IN(cuGraphAddKernelNode_v2),
    STAND_IN(cuGraphAddNode),
    STAND_IN(cuGraphAddNode_v2),
    STAND_IN(cuGraphKernelNodeSetAttribute),
    STAND_IN(cuGraphKernelNodeCopyAttributes),
};
#undef STAND_IN

}  // namespace

void* stand_in_named(const char* name) noexcept {
  if (name[0] != 'c' || name[1] != 'u') return nullptr;
  for (const stand_in& each : stand_ins) {
    if (std::strcmp(each.real.name(), name) == 0) return each.ours();
  }
  return nullptr;
}

void* stand_in_for(void* function) {
  for (stand_in& each : stand_ins) {
    if (function != nullptr && each.real.address() == function) return each.ours();
  }
  return function;
}

}  // namespace preload
