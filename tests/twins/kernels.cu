// Kernels with each thing that a twin must carry over, and with things that it cannot.
#include <cassert>
#include <cstdio>

struct point {
  char tag;
  double weight;
};

__constant__ int table[8];
__device__ unsigned counter;
__device__ int unused;

__device__ __noinline__ unsigned place() {
  return threadIdx.x + blockIdx.y * table[threadIdx.x % 8];
}
__device__ __noinline__ void count(int by) { atomicAdd(&counter, by + place()); }
__device__ unsigned (*chosen)() = place;

extern "C" {

__global__ void no_arguments() { counter = blockIdx.z; }

__global__ void everything(char small, point given, unsigned* out, short last) {
  __shared__ int seen[32];
  seen[threadIdx.x % 32] = small + last;
  __syncthreads();
  count(seen[1]);
  assert(out != nullptr);
  if (given.tag == 'p') printf("%f\n", sin(given.weight));
  out[place()] = gridDim.y;
}

__global__ void __launch_bounds__(1024, 1) independent(unsigned* out) { out[place()] = blockDim.y; }
__global__ void through_pointer(unsigned* out) { *out = chosen(); }
}
