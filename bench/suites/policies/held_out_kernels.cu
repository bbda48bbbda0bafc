// Kernels that had no say in the policy or the learning. Do not tune either on them: move them to
// the design set, and write new ones.
#include "bench/suites/policies/kernel_helpers.hpp"

namespace bench {
namespace {

/// A step of particles in a box, whose walls turn them back.
__global__ void move_particles(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const float speed = p.in[p.n + i] - 0.5F - 0.01F * sinf(6 * p.in[i]);
    const float place = p.in[i] + 0.1F * speed;
    p.out[i] = fminf(fabsf(place), 2 - place);
    p.out[p.n + i] = place < 0 || place > 1 ? -speed : speed;
  }
}

/// The bucket of each value among 1,000 edges, by bisection.
__global__ void bucketize(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    int low = 0;
    int high = 1000;
    while (low < high) {
      const int middle = (low + high) / 2;
      const bool is_above = 1000 * p.in[i] > static_cast<float>(middle) + p.in[middle];
      low = is_above ? middle + 1 : low;
      high = is_above ? high : middle;
    }
    p.out[i] = static_cast<float>(low);
  }
}

__global__ void edge_strength(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const auto at = [&](int x, int y) { return at_clamped(p, i % p.width + x, i / p.width + y); };
    const float across =
        at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    const float down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    p.out[i] = sqrtf(across * across + down * down);
  }
}

/// Solves Kepler's equation by Newton's method, for as long as each orbit takes.
__global__ void kepler(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const float mean = 3 * p.in[i];
    const float eccentricity = 0.9F * p.in[p.n + i];
    float angle = 3;
    float step = 1;
    for (int turn = 0; turn < 20 && fabsf(step) > 1e-4F; ++turn) {
      step = (angle - eccentricity * __sinf(angle) - mean) / (1 - eccentricity * __cosf(angle));
      angle -= step;
    }
    p.out[i] = angle;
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
  return {{"move_particles", move_particles, strided_1d},
          {"bucketize", bucketize, strided_1d},
          {"edge_strength", edge_strength, strided_1d},
          {"kepler", kepler, strided_1d},
          {"split_max_pool", max_pool, split_1d<512>},
          {"stereo_match", stereo_match, cover_2d},
          {"cosine_similarity", cosine_similarity, reduced_rows, size_family::rows}};
}

}  // namespace bench
