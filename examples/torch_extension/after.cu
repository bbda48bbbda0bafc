#include <launchfit/torch.hpp>

#include "ops.hpp"
#include "swiglu.hpp"

namespace lf = launchfit;

at::Tensor swiglu_after(const at::Tensor& gate, const at::Tensor& value) {
  at::Tensor out = swiglu_output(gate, value);
  const int64_t n = out.numel();
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, out.scalar_type(), "swiglu", [&] {
    lf::aten::launch(swiglu_kernel<scalar_t>, lf::strided(n).wide_index(), out, n,
                     gate.data_ptr<scalar_t>(), value.data_ptr<scalar_t>(),
                     out.data_ptr<scalar_t>());
  });
  return out;
}
