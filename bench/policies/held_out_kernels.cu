// Kernels that had no say in the policy. Do not tune the policy on them: move them to the design
// set, and write new ones.
#include "bench/policies/kernel_helpers.hpp"

namespace bench {
namespace {

__global__ void adam_step(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const float gradient = p.in[i];
    const float mean = 0.9F * p.in[p.n + i] + 0.1F * gradient;
    const float variance = 0.999F * p.in[2 * p.n + i] + 0.001F * gradient * gradient;
    p.out[i] = p.in[3 * p.n + i] - 0.01F * mean / (sqrtf(variance) + 1e-8F);
    p.out[p.n + i] = mean;
    p.out[2 * p.n + i] = variance;
  }
}

__global__ void rotate_image(problem p) {
  const int x = global_x();
  const int y = global_y();
  if (x >= p.width || y >= p.height) return;
  const float right = static_cast<float>(x) - 0.5F * static_cast<float>(p.width);
  const float down = static_cast<float>(y) - 0.5F * static_cast<float>(p.height);
  const float u = 0.866F * right - 0.5F * down + 0.5F * static_cast<float>(p.width);
  const float v = 0.5F * right + 0.866F * down + 0.5F * static_cast<float>(p.height);
  const int left = __float2int_rd(u);
  const int top = __float2int_rd(v);
  const auto across = [&](int row) {
    const float first = at_clamped(p, left, row);
    return first + (u - floorf(u)) * (at_clamped(p, left + 1, row) - first);
  };
  p.out[y * p.width + x] = across(top) + (v - floorf(v)) * (across(top + 1) - across(top));
}

constexpr int filter_taps = 64;

/// It keeps its coefficients in registers.
__global__ void fir_filter(problem p) {
  float coefficients[filter_taps];
#pragma unroll
  for (int tap = 0; tap < filter_taps; ++tap) coefficients[tap] = __ldg(p.in + 3 * p.n + tap);
  for (int i = global_x(); i < p.n; i += stride_x()) {
    float sum = 0;
#pragma unroll
    for (int tap = 0; tap < filter_taps; ++tap) sum += coefficients[tap] * p.in[i + tap];
    p.out[i] = sum;
  }
}

/// Each block packs its large values together, and claims room for them with one atomic.
__global__ void compact(problem p) {
  __shared__ unsigned kept;
  __shared__ unsigned start;
  float* const staged = dynamic_shared();
  if (local_x() == 0) kept = 0;
  __syncthreads();
  const int i = global_x();
  if (i < p.n && p.in[i] > 0.5F) staged[atomicAdd(&kept, 1U)] = p.in[i];
  __syncthreads();
  if (local_x() == 0) start = atomicAdd(reinterpret_cast<unsigned*>(p.out), kept);
  __syncthreads();
  // The counter is never reset, so the destination wraps.
  if (threadIdx.x < kept)
    p.out[1 + start % static_cast<unsigned>(p.n) + threadIdx.x] = staged[local_x()];
}

}  // namespace

std::vector<workload> held_out_workloads() {
  return {{"adam_step", adam_step, strided_1d},
          {"rotate_image", rotate_image, cover_2d},
          {"fir_filter", fir_filter, strided_1d},
          {"compact", compact, [](const problem& p) { return cover_1d(p).shared_per_thread(4); },
           true}};
}

}  // namespace bench
