// Kernels to load. With NAMESAKE, `scale` keeps its name and cannot be split.
#include <cuda_runtime.h>

extern "C" __global__ void scale(float* out) {
#ifdef NAMESAKE
  out[blockIdx.x * 1024 + threadIdx.x] *= 2;
#else
  out[blockIdx.x * blockDim.x + threadIdx.x] *= 2;
#endif
}

extern "C" __global__ void __launch_bounds__(1024) bounded(float* out) { out[threadIdx.x] *= 2; }

extern "C" __global__ void rows(float* out) {
  out[(blockIdx.y * blockDim.y + threadIdx.y) * 4096 + threadIdx.x] = 0;
}

extern "C" __global__ void waits(float* out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = 0;
  __syncthreads();
}
