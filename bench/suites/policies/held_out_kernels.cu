// Kernels that had no say in the policy or the learning. Do not tune either on them: move them to
// the design set, and write new ones.
#include "bench/suites/policies/kernel_helpers.hpp"

namespace bench {
namespace {

/// Rounds each activation to one of 256 levels, with a scale for each row, after a GELU.
__global__ void quantised_gelu(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const float x = 8 * p.in[i] - 4;
    const float activation = 0.5F * x * (1 + erff(0.70710678F * x));
    const float scale = 0.01F + 0.05F * p.in[p.n + i / p.width];
    p.out[i] = scale * fminf(fmaxf(rintf(activation / scale), -128), 127);
  }
}

/// The largest of each 3 x 3 window at a stride of 2, and its place.
__global__ void max_pool(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const int x = 2 * (i % p.width);
    const int y = 2 * (i / p.width);
    int largest = y * 2 * p.width + x;
    for (int row = max(y - 1, 0); row <= y + 1; ++row) {
      for (int column = max(x - 1, 0); column <= x + 1; ++column) {
        const int place = row * 2 * p.width + column;
        if (p.in[place] > p.in[largest]) largest = place;
      }
    }
    p.out[i] = p.in[largest];
    reinterpret_cast<int*>(p.out)[p.n + i] = largest;
  }
}

/// The shift, of up to 15 pixels, at which a run of five best matches a second image.
__global__ void stereo_match(problem p) {
  const int x = global_x();
  const int y = global_y();
  if (x >= p.width || y >= p.height) return;
  const float* const second = p.in + p.n + y * p.width;
  float least = 5;
  int best = 0;
  for (int shift = 0; shift < min(x, 16); ++shift) {
    float cost = 0;
    for (int across = -2; across <= 2; ++across) {
      cost += fabsf(at_clamped(p, x + across, y) -
                    second[min(max(x + across - shift, 0), p.width - 1)]);
    }
    if (cost < least) best = shift;
    least = fminf(least, cost);
  }
  p.out[y * p.width + x] = static_cast<float>(best);
}

/// The cosine between each row of one matrix and that of another.
__global__ void cosine_similarity(problem p) {
  const int row = static_cast<int>(blockIdx.x) * p.width;
  float sums[3] = {};
  for (int x = local_x(); x < p.width; x += block_width()) {
    const float first = p.in[row + x];
    const float second = p.in[p.n + row + x];
    sums[0] += first * second;
    sums[1] += first * first;
    sums[2] += second * second;
  }
  for (float& sum : sums) {
    sum = block_sum(sum);
    __syncthreads();
  }
  if (local_x() == 0) p.out[blockIdx.x] = sums[0] * rsqrtf(sums[1] * sums[2]);
}

}  // namespace

std::vector<workload> held_out_workloads() {
  return {{"quantised_gelu", quantised_gelu, strided_1d},
          {"split_max_pool", max_pool, split_1d<512>},
          {"stereo_match", stereo_match, cover_2d},
          {"cosine_similarity", cosine_similarity, reduced_rows, size_family::rows}};
}

}  // namespace bench
