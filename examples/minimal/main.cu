#include <cstdio>
#include <launchfit/launchfit.hpp>

namespace lf = launchfit;

__global__ void square(int* out, int n) {
  const auto i = lf::thread_index();
  if (i < n) out[i] = static_cast<int>(i * i);
}

int main() try {
  const int n = 40000;
  int* out = nullptr;
  cudaMalloc(&out, n * sizeof(int));

  // was: square<<<(n + 1023) / 1024, 1024>>>(out, n);
  lf::launch(square, lf::cover(n), nullptr, out, n);

  int last = 0;
  cudaMemcpy(&last, out + n - 1, sizeof last, cudaMemcpyDeviceToHost);
  std::printf("%d squared is %d.\n", n - 1, last);
  std::puts(lf::explain(lf::plan(square, lf::cover(n))).c_str());
} catch (const lf::error& failure) {
  std::puts(failure.what());
  return 1;
}
