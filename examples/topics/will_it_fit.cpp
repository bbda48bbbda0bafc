// Asks whether a kernel fits a board that is not here. It needs no GPU, and no CUDA header.
#include <cstdio>
#include <launchfit/model.hpp>

namespace lf = launchfit;

int main() {
  const lf::result<lf::device_limits> nano = lf::try_profile("jetson-nano");
  lf::kernel_resources kernel;
  kernel.registers = 40;  // As nvcc -Xptxas -v prints it for the board's architecture.

  // The launch as it was written is refused, with the numbers and the fix.
  std::puts(lf::try_plan(*nano, kernel, lf::exact(100, 1024)).message().c_str());

  // The very same threads fit in smaller blocks.
  const lf::result<lf::launch_plan> plan = lf::try_plan(*nano, kernel, lf::split(100, 1024));
  std::printf("\n%s\n", lf::explain(*plan).c_str());
  return plan.ok() ? 0 : 1;
}
