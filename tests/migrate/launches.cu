// Every form of <<<>>> that `launchfit migrate` rewrites. Each launch prints a digest of its
// result.
#include <cstdint>
#include <cstdio>
#include <vector>

#include "support/register_heavy.hpp"

#define THREADS 256
#define LAUNCH_STEP(N) add_step<N><<<count / THREADS, THREADS>>>(data)
// As AT_DISPATCH_FLOATING_TYPES does.
#define DISPATCH(...)       \
  {                         \
    using scalar_t = float; \
    (__VA_ARGS__)();        \
  }

constexpr int count = 4096;
constexpr int default_step = 7;

__device__ inline int index_x() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }

__global__ void fill(int* out, int value) { out[index_x()] = value + index_x(); }

__global__ void heavy(int* out) {
  out[index_x()] =
      static_cast<int>(support::mix<36>(static_cast<unsigned>(index_x()), out[index_x()] & 3));
}

__global__ void nothing() {}

__global__ void reverse(int* data) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = data[index_x()];
  __syncthreads();
  data[index_x()] = tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void number_rows(int* out) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  out[row * 64 + static_cast<unsigned>(index_x())] = static_cast<int>(row);
}

template <class In, class Out>
__global__ void convert(const In* in, Out* out) {
  out[index_x()] = static_cast<Out>(in[index_x()]) / 2;
}

template <class T, int Times = 3>
__global__ void multiply(T* data, int offset = default_step) {
  data[index_x()] = data[index_x()] * Times + static_cast<T>(offset);
}

template <int Step, class T>
__global__ void add_step(T* data) {
  data[index_x()] += Step;
}

template <class T>
__global__ void store_size(int* out, T /*value*/) {
  out[index_x()] = sizeof(T);
}

__global__ void negate(int* data) { data[index_x()] = -data[index_x()]; }
__global__ void negate(float* data) { data[index_x()] = 1 - data[index_x()]; }

__global__ void mask(int* data, unsigned bits) { data[index_x()] &= static_cast<int>(bits >> 20U); }

namespace ops {

struct pair {
  int first;
  int second;
};

__global__ void add_pair(int* data, pair both) { data[index_x()] += both.first * both.second; }

}  // namespace ops

namespace {

void report(const char* name, const void* data) {
  std::vector<unsigned> values(count);
  const cudaError_t launched = cudaGetLastError();
  cudaMemcpy(values.data(), data, count * sizeof(unsigned), cudaMemcpyDeviceToHost);
  unsigned digest = 0;
  for (const unsigned each : values) digest = digest * 31 + each;
  std::printf("%s %s %u\n", name, launched == cudaSuccess ? "ok" : "failed", digest);
}

template <class T, int Block>
void multiply_all(T* data) {
  multiply<<<count / Block, Block>>>(data);
}

template <class Kernel, class... Arguments>
void launch_any(Kernel kernel, Arguments... arguments) {
  kernel<<<count / THREADS, THREADS>>>(arguments...);
}

cudaError_t launch_too_large(int* data) {
  reverse<<<1, 2048>>>(data);
  return cudaGetLastError();
}

}  // namespace

int main() {
  int* data = nullptr;
  float* reals = nullptr;
  if (cudaMalloc(&data, count * sizeof(int)) != cudaSuccess) return 77;
  cudaMalloc(&reals, count * sizeof(float));
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);

  fill<<<count / 1024, 1024, 0, stream>>>(data, 5);
  report("plain", data);
  heavy<<<count / 1024, 1024>>>(data);
  report("heavy", data);
  nothing<<<1, 32>>>();
  reverse<<<count / THREADS,  // One tile to a block.
            THREADS, THREADS * sizeof(int)>>>(data);
  report("shared", data);
  const dim3 block(32, 32);
  number_rows<<<dim3(2, 2), block, 0>>>(data);
  report("two axes", data);

  DISPATCH([&] {
    scalar_t* const out = reals;
    convert<<<count / THREADS, THREADS>>>(data, out);
  })
  report("deduced", reals);
  const std::vector<float*> buffers{reals};
  convert<<<count / THREADS, THREADS>>>(buffers[0], data);
  report("deduced from an expression", data);
  store_size<<<count / THREADS, THREADS>>>(data, buffers.size() + 1);
  report("deduced from a value", data);
  multiply_all<int, 128>(data);
  multiply_all<float, 512>(reals);
  multiply<int, 5><<<count / THREADS, THREADS>>>(data, 1);
  report("defaults", data);

  fill<<<count / THREADS, THREADS>>>(data, 0);
  negate<<<count / THREADS, THREADS>>>(data);
  negate<<<count / THREADS, THREADS>>>(reals);
  report("overloads", reals);
  mask<<<count / THREADS, THREADS>>>(data, ~0);
  ops::add_pair<<<count / THREADS, THREADS>>>(data, {2, 3});
  report("conversions", data);

  const auto kernel = fill;
  kernel<<<count / THREADS, THREADS>>>(data, 9);
  LAUNCH_STEP(1);
  LAUNCH_STEP(2);
  report("indirect", data);
  launch_any(mask, data, short{-2});
  report("through a wrapper", data);
  const cudaError_t error = launch_too_large(data);
  std::printf("too large %s %d\n", error == cudaSuccess ? "ok" : "failed", error);
}
