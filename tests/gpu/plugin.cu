#include <launchfit/launchfit.hpp>

namespace {
__global__ void store(int* to, int value) { *to = value; }
}  // namespace

/// Returns what a kernel stored, or -1 if a call failed.
extern "C" int round_trip(int value) {
  int* memory = nullptr;
  int stored = 0;
  const bool done =
      cudaMalloc(&memory, sizeof value) == cudaSuccess &&
      launchfit::try_launch(store, launchfit::exact(1, 1), nullptr, memory, value).ok() &&
      cudaMemcpy(&stored, memory, sizeof stored, cudaMemcpyDeviceToHost) == cudaSuccess;
  (void)cudaFree(memory);
  return done ? stored : -1;
}
