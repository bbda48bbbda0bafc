#include <c10/cuda/CUDAException.h>
#include <c10/cuda/CUDAGuard.h>

#include "ops.hpp"
#include "swiglu.hpp"

at::Tensor swiglu_before(const at::Tensor& gate, const at::Tensor& value) {
  using at::cuda::detail::CUDA_NUM_THREADS;
  using at::cuda::detail::GET_BLOCKS;

  at::Tensor out = swiglu_output(gate, value);
  const int64_t n = out.numel();
  if (n == 0) return out;
  const c10::cuda::CUDAGuard guard(out.device());
  cudaStream_t stream = c10::cuda::getCurrentCUDAStream();
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, out.scalar_type(), "swiglu", [&] {
    swiglu_kernel<<<GET_BLOCKS(n), CUDA_NUM_THREADS, 0, stream>>>(
        n, gate.data_ptr<scalar_t>(), value.data_ptr<scalar_t>(), out.data_ptr<scalar_t>());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
  });
  return out;
}
