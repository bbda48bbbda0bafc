#include <cstdio>
#include <launchfit/launchfit.hpp>

#ifdef WITH_KERNELS
#include <launchfit/kernels/upsample.hpp>
#endif

static_assert(__cplusplus == 201402L, "launchfit must not raise the standard");

namespace lf = launchfit;

__global__ void double_each(float* values, int n) {
  for (const auto i : lf::grid_stride(n)) values[i] *= 2;
}

int main() {
  lf::kernel_resources kernel;
  kernel.registers = 40;
  if (*lf::try_max_block(*lf::try_profile("px2-igpu"), kernel) != 768) return 1;

#ifdef WITH_KERNELS
  const auto null_image = lf::planar<float>(nullptr, {1, 1, 1, 1});
  if (lf::upsample_bilinear(null_image, null_image).code() != lf::reason::invalid_argument)
    return 1;
#endif

  const lf::status launched = lf::try_launch(double_each, lf::strided(1), nullptr, nullptr, 0);
  std::puts(launched.ok() ? "Launched." : launched.message().c_str());
  return launched.ok() || launched.code() == lf::reason::no_device ? 0 : 1;
}
