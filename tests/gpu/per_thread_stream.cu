// Compiled with --default-stream per-thread, and without exceptions.
#include <launchfit/kernels/upsample.hpp>

#include "tests/gpu/heavy_kernel.hpp"

namespace lf = launchfit;

lf::status launch_on_per_thread_default(heavy_kernel kernel, unsigned* out) {
  return lf::try_launch(kernel, lf::cover(1), nullptr, out, 1, 1);
}

lf::status upsample_on_per_thread_default(const float* in, float* out) {
  return lf::upsample_bilinear(lf::planar(in, {1, 1, 1, 1}), lf::planar(out, {1, 1, 2, 2}));
}
