// Prints the architecture of each GPU in this machine, such as "61 62 ".
#include <cuda_runtime.h>

#include <cstdio>

int main() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return 1;
  for (int index = 0; index < count; ++index) {
    cudaDeviceProp properties{};
    if (cudaGetDeviceProperties(&properties, index) != cudaSuccess) return 1;
    std::printf("%d%d ", properties.major, properties.minor);
  }
  return 0;
}
