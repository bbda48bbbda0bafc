#include <launchfit/launchfit.hpp>
#include <launchfit/versions.hpp>

namespace {
__global__ void __launch_bounds__(LAUNCHFIT_VERSION_MAJOR == 99 ? 64 : 128)
    store(int* to, int value) {
  *to = value;
}

int max_shared_bytes() { return launchfit::try_device()->shared_bytes_opt_in; }
}  // namespace

/// The major version of the launchfit whose code this object really runs.
extern "C" int release() { return std::stoi(launchfit::versions().launchfit); }

extern "C" int largest_block() { return *launchfit::try_max_block(store); }

/// Returns what a kernel stored, or -1 if a call failed.
extern "C" int round_trip(int value) {
  int* memory = nullptr;
  int stored = 0;
  const bool done =
      cudaMalloc(&memory, sizeof value) == cudaSuccess &&
      launchfit::try_launch(store, launchfit::exact(1, 1).shared(max_shared_bytes()), nullptr,
                            memory, value)
          .ok() &&
      cudaMemcpy(&stored, memory, sizeof stored, cudaMemcpyDeviceToHost) == cudaSuccess;
  (void)cudaFree(memory);
  return done ? stored : -1;
}
