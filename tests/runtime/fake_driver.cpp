// The fake's driver functions, in terms of its runtime's. A handle is the kernel's address.
#include <cuda.h>

#include <map>
#include <string>

#include "tests/runtime/fake_cuda.hpp"

namespace {

/// The driver leaves nothing pending in the runtime.
template <class Call>
CUresult through_runtime(Call call) {
  const cudaError_t pending = fake::self().pending;
  const cudaError_t code = call();
  fake::self().pending = pending;
  return static_cast<CUresult>(code);
}

CUresult get_attribute(int* value, CUfunction_attribute which, CUfunction function) {
  cudaFuncAttributes all{};
  const CUresult code = through_runtime([&] { return cudaFuncGetAttributes(&all, function); });
  const std::map<CUfunction_attribute, int> values{
      {CU_FUNC_ATTRIBUTE_NUM_REGS, all.numRegs},
      {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, static_cast<int>(all.sharedSizeBytes)},
      {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, all.maxThreadsPerBlock},
      {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, static_cast<int>(all.localSizeBytes)},
      {CU_FUNC_ATTRIBUTE_PTX_VERSION, all.ptxVersion},
      {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, all.maxDynamicSharedSizeBytes},
      {CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET, all.clusterDimMustBeSet},
      {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, all.requiredClusterWidth},
      {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, all.requiredClusterHeight},
      {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, all.requiredClusterDepth}};
  *value = values.at(which);
  return code;
}

CUresult set_attribute(CUfunction function, CUfunction_attribute which, int value) {
  return through_runtime(
      [&] { return cudaFuncSetAttribute(function, static_cast<cudaFuncAttribute>(which), value); });
}

CUresult get_name(const char** name, CUfunction function) {
  return through_runtime([&] { return cudaFuncGetName(name, function); });
}

CUresult resident_blocks(int* blocks, CUfunction function, int threads, std::size_t shared_bytes) {
  return through_runtime([&] {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
  });
}

cudaLaunchConfig_t for_runtime(const CUlaunchConfig* config) {
  return {{config->gridDimX, config->gridDimY, config->gridDimZ},
          {config->blockDimX, config->blockDimY, config->blockDimZ},
          config->sharedMemBytes,
          config->hStream,
          reinterpret_cast<cudaLaunchAttribute*>(config->attrs),
          config->numAttrs};
}

CUresult launch(const CUlaunchConfig* config, CUfunction function, void** arguments,
                void** /*extra*/) {
  const cudaLaunchConfig_t same = for_runtime(config);
  return through_runtime([&] { return cudaLaunchKernelExC(&same, function, arguments); });
}

template <cudaError_t (*Ask)(int*, const void*, const cudaLaunchConfig_t*)>
CUresult ask_of_clusters(int* answer, CUfunction function, const CUlaunchConfig* config) {
  const cudaLaunchConfig_t same = for_runtime(config);
  return through_runtime([&] { return Ask(answer, function, &same); });
}

CUresult create_graph(CUgraph* /*graph*/, unsigned /*flags*/) { return CUDA_SUCCESS; }
CUresult destroy_graph(CUgraph /*graph*/) { return CUDA_SUCCESS; }

CUresult add_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, std::size_t count,
                  const CUDA_KERNEL_NODE_PARAMS* given) {
  const cudaKernelNodeParams same{given->func,
                                  {given->gridDimX, given->gridDimY, given->gridDimZ},
                                  {given->blockDimX, given->blockDimY, given->blockDimZ},
                                  0,
                                  nullptr,
                                  nullptr};
  return through_runtime([&] { return cudaGraphAddKernelNode(node, graph, after, count, &same); });
}

CUresult function_of(CUfunction* function, CUkernel kernel) {
  *function = reinterpret_cast<CUfunction>(kernel);
  return CUDA_SUCCESS;
}

CUresult context_of(CUstream stream, CUcontext* /*context*/, CUgreenCtx* green) {
  if (stream == fake::green_stream()) *green = reinterpret_cast<CUgreenCtx>(stream);
  return CUDA_SUCCESS;
}

CUresult resource_of(CUgreenCtx /*green*/, CUdevResource* resource, CUdevResourceType /*type*/) {
  resource->sm.smCount = fake::green_sms;
  return CUDA_SUCCESS;
}

template <class Function>
void* address_of(Function* function) {
  return reinterpret_cast<void*>(function);
}

std::map<std::string, void*>& driver_functions() {
  static std::map<std::string, void*> functions{
      {"cuFuncGetAttribute", address_of(get_attribute)},
      {"cuFuncSetAttribute", address_of(set_attribute)},
      {"cuFuncGetName", address_of(get_name)},
      {"cuOccupancyMaxActiveBlocksPerMultiprocessor", address_of(resident_blocks)},
      {"cuOccupancyMaxActiveClusters", address_of(ask_of_clusters<cudaOccupancyMaxActiveClusters>)},
      {"cuOccupancyMaxPotentialClusterSize",
       address_of(ask_of_clusters<cudaOccupancyMaxPotentialClusterSize>)},
      {"cuGraphCreate", address_of(create_graph)},
      {"cuGraphDestroy", address_of(destroy_graph)},
      {"cuGraphAddKernelNode", address_of(add_node)},
      {"cuLaunchKernelEx", address_of(launch)},
      {"cuKernelGetFunction", address_of(function_of)},
      {"cuStreamGetCtx", address_of(context_of)},
      {"cuGreenCtxGetDevResource", address_of(resource_of)}};
  return functions;
}

}  // namespace

void fake::add_driver_function(const char* name, void* address) {
  driver_functions()[name] = address;
}

extern "C" {

cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** funcPtr,
                                             unsigned int /*cudaVersion*/,
                                             unsigned long long /*flags*/,
                                             cudaDriverEntryPointQueryResult* /*driverStatus*/) {
  const auto found = driver_functions().find(symbol);
  *funcPtr = found != driver_functions().end() ? found->second : nullptr;
  return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion_ptsz(const char* symbol, void** funcPtr,
                                                  unsigned int cudaVersion,
                                                  unsigned long long flags,
                                                  cudaDriverEntryPointQueryResult* driverStatus) {
  return cudaGetDriverEntryPointByVersion(symbol, funcPtr, cudaVersion, flags, driverStatus);
}

}  // extern "C"
