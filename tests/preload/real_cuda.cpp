// It then declares every version of a function, under the name that the driver exports.
#define __CUDA_API_VERSION_INTERNAL  // NOLINT(bugprone-reserved-identifier)
#include <cuda.h>

#include "tests/preload/driver_interface.hpp"

#define CONSTANT(name) {#name, number_of(name)},
#define FUNCTION(name) {#name, signature_of(static_cast<decltype(&(name))>(nullptr))},

driver_interface interface_of_real_header() {
  return {
#include "cuda_names.inc"
      {"attribute", layout_of(sizeof(CUlaunchAttribute), offsetof(CUlaunchAttribute, id),
                              offsetof(CUlaunchAttribute, value))},
      {"config",
       layout_of(sizeof(CUlaunchConfig), offsetof(CUlaunchConfig, gridDimX),
                 offsetof(CUlaunchConfig, blockDimX), offsetof(CUlaunchConfig, sharedMemBytes),
                 offsetof(CUlaunchConfig, hStream), offsetof(CUlaunchConfig, attrs),
                 offsetof(CUlaunchConfig, numAttrs))},
      {"node",
       layout_of(sizeof(CUDA_KERNEL_NODE_PARAMS_v1), offsetof(CUDA_KERNEL_NODE_PARAMS_v1, func),
                 offsetof(CUDA_KERNEL_NODE_PARAMS_v1, gridDimX),
                 offsetof(CUDA_KERNEL_NODE_PARAMS_v1, blockDimX),
                 offsetof(CUDA_KERNEL_NODE_PARAMS_v1, sharedMemBytes),
                 offsetof(CUDA_KERNEL_NODE_PARAMS_v1, kernelParams),
                 offsetof(CUDA_KERNEL_NODE_PARAMS_v1, extra))},
      {"node v2",
       layout_of(sizeof(CUDA_KERNEL_NODE_PARAMS_v2), offsetof(CUDA_KERNEL_NODE_PARAMS_v2, func),
                 offsetof(CUDA_KERNEL_NODE_PARAMS_v2, kern),
                 offsetof(CUDA_KERNEL_NODE_PARAMS_v2, ctx))},
      {"node v3",
       layout_of(sizeof(CUDA_KERNEL_NODE_PARAMS_v3), offsetof(CUDA_KERNEL_NODE_PARAMS_v3, func),
                 offsetof(CUDA_KERNEL_NODE_PARAMS_v3, kern),
                 offsetof(CUDA_KERNEL_NODE_PARAMS_v3, ctx))},
      {"any node", layout_of(sizeof(CUgraphNodeParams), offsetof(CUgraphNodeParams, type),
                             offsetof(CUgraphNodeParams, kernel))},
  };
}
