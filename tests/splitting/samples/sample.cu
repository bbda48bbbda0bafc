// The source of the other files here, from nvcc 12.9 and nvdisasm --print-code --no-vliw.
#include <cuda_runtime.h>

__device__ __noinline__ double halve(double value) { return value / 2; }

extern "C" __global__ void k(double* out, const int* in, long count) {
#pragma unroll 1
  for (long i = static_cast<long>(blockIdx.x) * blockDim.x + threadIdx.x; i < count;
       i += static_cast<long>(blockDim.x) * gridDim.x) {
    if (in[i] > 3) out[i] = halve(__shfl_xor_sync(~0U, in[i], 1));
    atomicAdd(out, 1.0);
  }
}
