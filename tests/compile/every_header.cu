// Instantiates the public templates. CI compiles it, after every header, with each CUDA release.
#include <launchfit/driver.hpp>
#include <launchfit/kernels/gemm.hpp>
#include <launchfit/tuning/tune.hpp>
#include <launchfit/tuning/verify.hpp>
#include <launchfit/versions.hpp>

#ifdef WITH_ADAPTER
#include <launchfit/torch.hpp>
// ATen's tensors need Thrust, which not every stand-in for a toolkit has.
#if __has_include(<thrust/complex.h>)
#define WITH_TENSORS
#include <launchfit/tuning/torch.hpp>
#endif
#endif

namespace lf = launchfit;

__global__ void twice(float* values, int n) {
  for (const auto i : lf::grid_stride(n)) values[i] *= 2;
}

struct clear {
  float* values;
  __device__ void operator()(std::int64_t i) const { values[i] = 0; }
};

void use_everything(float* values, int n, CUfunction loaded, void** arguments) {
  lf::launch(twice, lf::strided(n), nullptr, values, n);
  lf::launch(loaded, lf::cover(n).cluster(2), nullptr, arguments);
  lf::for_each(n, nullptr, clear{values});
  const auto choice = lf::first_fit({lf::variant(twice, lf::cover(n))});
  lf::launch(choice.kernel, choice.plan, nullptr, values, n);
  lf::verify(twice, lf::strided(n), {lf::buffer(values, n)}, nullptr, values, n);
  lf::tune(twice, lf::strided(n), {}, nullptr, values, n);
  lf::throw_if_failed(lf::gemm(lf::transpose::no, lf::transpose::no, n, n, n, 1, values, n, values,
                               n, 0, values, n));
  lf::explain(lf::versions());
#ifdef WITH_ADAPTER
  lf::aten::launch(twice, lf::cover(n), c10::Device(c10::kCUDA), values, n);
  lf::aten::for_each(n, c10::Device(c10::kCUDA), clear{values});
#endif
#ifdef WITH_TENSORS
  lf::aten::verify(twice, lf::cover(n), {at::Tensor()}, values, n);
#endif
}
