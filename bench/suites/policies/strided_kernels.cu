// Grid-stride loops whose best shapes lie far apart.
#include "bench/suites/policies/kernel_helpers.hpp"

namespace bench {
namespace {

/// A step of the heat equation. It is light, and its neighbours share their loads.
__global__ void diffuse(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const float around =
        p.in[max(i - 1, 0)] + p.in[i + 1] + p.in[max(i - p.width, 0)] + p.in[i + p.width];
    p.out[i] = 0.6F * p.in[i] + 0.1F * around;
  }
}

__global__ void smooth_line(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x())
    p.out[i] = 0.25F * (p.in[i] + p.in[i + 2]) + 0.5F * p.in[i + 1];
}

/// Euclid's algorithm: short, and of a different length in each thread.
__global__ void common_divisor(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    auto a = static_cast<unsigned>(p.in[i] * 5000);
    auto b = static_cast<unsigned>(p.in[p.n + i] * 5000);
    while (b != 0) {
      const unsigned rest = a % b;
      a = b;
      b = rest;
    }
    p.out[i] = static_cast<float>(a);
  }
}

/// A row of a sparse matrix, most of which are short.
__global__ void sparse_row(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const int length = static_cast<int>(24 * p.in[i] * p.in[i] * p.in[i]);
    float total = 0;
    for (int k = 0; k < length; ++k) total += p.in[p.n + i + 7 * k] * p.in[2 * p.n + i + k];
    p.out[i] = total;
  }
}

/// The spread of a 7 x 7 window around its mean. All of the window stays in registers.
__global__ void local_contrast(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    float window[49];
    float mean = 0;
#pragma unroll
    for (int k = 0; k < 49; ++k) mean += window[k] = p.in[i + k / 7 * p.width + k % 7];
    float spread = 0;
#pragma unroll
    for (const float value : window) spread += fabsf(value - mean / 49);
    p.out[i] = spread;
  }
}

/// Rounds each activation to one of 256 levels, with a scale for each row, after a GELU.
__global__ void quantised_gelu(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const float x = 8 * p.in[i] - 4;
    const float activation = 0.5F * x * (1 + erff(0.70710678F * x));
    const float scale = 0.01F + 0.05F * p.in[p.n + i / p.width];
    p.out[i] = scale * fminf(fmaxf(rintf(activation / scale), -128), 127);
  }
}

}  // namespace

std::vector<workload> strided_workloads() {
  return {{"diffuse", diffuse, strided_1d},
          {"smooth_line", smooth_line, strided_1d, size_family::waves},
          {"common_divisor", common_divisor, strided_1d},
          {"sparse_row", sparse_row, strided_1d},
          {"local_contrast", local_contrast, strided_1d},
          {"quantised_gelu", quantised_gelu, strided_1d}};
}

}  // namespace bench
