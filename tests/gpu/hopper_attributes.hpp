// Attributes of kernels that only sm_90 and later take. For older GPUs they stand for nothing.
#pragma once

#include <cuda_runtime_api.h>

#if !defined(__NVCC__) || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900)
#define CLUSTER_DIMS(...)
#define CLUSTER_BOUNDS(threads, blocks) __launch_bounds__(threads)
#define BLOCK_SIZE(...)
#else
#define CLUSTER_DIMS(...) __attribute__((cluster_dims(__VA_ARGS__)))
#define CLUSTER_BOUNDS(threads, blocks) __launch_bounds__(threads, 1, blocks)
#if CUDART_VERSION >= 13000
#define BLOCK_SIZE(...) __block_size__(__VA_ARGS__)
#else
#define BLOCK_SIZE(...)
#endif
#endif
