// Kernels with a block for each row, channel, box or cloud, whose threads share out its items.
#include "bench/suites/policies/kernel_helpers.hpp"

namespace bench {
namespace {

__device__ int row_start(const problem& p) { return static_cast<int>(blockIdx.x) * p.width; }

__global__ void channel_sum(problem p) {
  float total = 0;
  for (int x = local_x(); x < p.width; x += block_width()) total += p.in[row_start(p) + x];
  total = block_sum(total);
  if (local_x() == 0) p.out[blockIdx.x] = total;
}

__global__ void normalise_rows(problem p) {
  const int row = row_start(p);
  float squares = 0;
  for (int x = local_x(); x < p.width; x += block_width()) squares += p.in[row + x] * p.in[row + x];
  const float factor = rsqrtf(block_sum(squares));
  for (int x = local_x(); x < p.width; x += block_width()) p.out[row + x] = p.in[row + x] * factor;
}

/// Batch norm's first half. A channel's items lie in four images.
__global__ void batch_norm_statistics(problem p) {
  const int plane = p.width / 4;
  const auto mean_of = [&](auto term) {
    float total = 0;
    for (int i = local_x(); i < 4 * plane; i += block_width())
      total +=
          term(p.in[(i / plane * p.height + static_cast<int>(blockIdx.x)) * plane + i % plane]);
    return block_sum(total) / static_cast<float>(4 * plane);
  };
  const float mean = mean_of([](float value) { return value; });
  __syncthreads();
  const float variance = mean_of([=](float value) { return (value - mean) * (value - mean); });
  if (local_x() == 0) reinterpret_cast<float2*>(p.out)[blockIdx.x] = {mean, variance};
}

/// The gradient of a layer norm's input, from its normalised output and that one's gradient.
__global__ void layer_norm_backward(problem p) {
  const int row = row_start(p);
  const auto scaled_gradient = [&](int x) { return p.in[p.n + row + x] * p.in[2 * p.n + x]; };
  float plain = 0;
  float weighted = 0;
  for (int x = local_x(); x < p.width; x += block_width()) {
    plain += scaled_gradient(x);
    weighted += scaled_gradient(x) * p.in[row + x];
  }
  plain = block_sum(plain) / static_cast<float>(p.width);
  __syncthreads();
  weighted = block_sum(weighted) / static_cast<float>(p.width);
  for (int x = local_x(); x < p.width; x += block_width())
    p.out[row + x] = scaled_gradient(x) - plain - weighted * p.in[row + x];
}

/// The gradient of each row's cross-entropy with a target distribution.
__global__ void cross_entropy_gradient(problem p) {
  const int row = row_start(p);
  float total = 0;
  for (int x = local_x(); x < p.width; x += block_width()) total += expf(p.in[row + x]);
  total = block_sum(total);
  for (int x = local_x(); x < p.width; x += block_width())
    p.out[row + x] = expf(p.in[row + x]) / total - p.in[p.n + row + x];
}

/// The mask of non-maximum suppression: a bit for each box that overlaps this block's own.
__global__ void suppression_mask(problem p) {
  const auto* const boxes = reinterpret_cast<const float4*>(p.in);  // Left, top, width and height.
  const float4 own = boxes[blockIdx.x];
  const int words = (p.width + 31) / 32;
  unsigned* const mask = reinterpret_cast<unsigned*>(p.out) + static_cast<int>(blockIdx.x) * words;
  for (int i = local_x(); i < 32 * words; i += block_width()) {
    const float4 other = boxes[min(i, p.width - 1)];
    const float across = fminf(own.x + own.z, other.x + other.z) - fmaxf(own.x, other.x);
    const float down = fminf(own.y + own.w, other.y + other.w) - fmaxf(own.y, other.y);
    const float both = fmaxf(across, 0) * fmaxf(down, 0);
    const bool overlaps = both / (own.z * own.w + other.z * other.w - both) > 0.5F;
    const unsigned bits = __ballot_sync(~0U, overlaps ? 1 : 0);
    if (i % 32 == 0) mask[i / 32] = bits;
  }
}

__device__ float squared_distance(const problem& p, int a, int b) {
  const float x = p.in[a] - p.in[b];
  const float y = p.in[p.n + a] - p.in[p.n + b];
  const float z = p.in[2 * p.n + a] - p.in[2 * p.n + b];
  return x * x + y * y + z * z;
}

constexpr int sampled_points = 8;

/// Picks, again and again, the point that is farthest from those already picked.
__global__ void farthest_points(problem p) {
  // A distance above a point's number, so that every block size breaks a tie alike.
  using ranked_point = unsigned long long;
  __shared__ ranked_point farthest[sampled_points];
  if (local_x() < sampled_points) farthest[local_x()] = 0;
  __syncthreads();
  const int cloud = row_start(p);
  int picked = cloud;
  for (int round = 0; round < sampled_points; ++round) {
    ranked_point best = 0;
    for (int i = cloud + local_x(); i < cloud + p.width; i += block_width()) {
      p.out[i] = fminf(squared_distance(p, i, picked), round == 0 ? 3 : p.out[i]);
      best = max(best, ranked_point{__float_as_uint(p.out[i])} << 32U | static_cast<unsigned>(i));
    }
    for (int offset = 16; offset > 0; offset /= 2)
      best = max(best, __shfl_xor_sync(~0U, best, offset));
    if (local_x() % 32 == 0) atomicMax(&farthest[round], best);
    __syncthreads();
    picked = static_cast<int>(farthest[round] & 0xFFFFFFFFU);
  }
}

/// Each point looks through the first of its cloud, until it has found four that are near.
__global__ void ball_query(problem p) {
  const int cloud = row_start(p);
  for (int i = cloud + local_x(); i < cloud + p.width; i += block_width()) {
    int found = 0;
    for (int other = 0; other < min(p.width, 24) && found < 4; ++other) {
      if (squared_distance(p, i, cloud + other) < 0.25F)
        p.out[4 * i + found++] = static_cast<float>(other);
    }
  }
}

}  // namespace

std::vector<workload> row_workloads() {
  return {{"normalise_rows", normalise_rows, reduced_rows},
          {"channel_sum", channel_sum,
           [](const problem& p) { return reduced_rows(p).max_block(512); }, size_family::rows},
          {"batch_norm_statistics", batch_norm_statistics, reduced_rows, size_family::rows},
          {"layer_norm_backward", layer_norm_backward, reduced_rows, size_family::rows},
          {"cross_entropy_gradient", cross_entropy_gradient, reduced_rows, size_family::rows},
          {"suppression_mask", suppression_mask, rows, size_family::rows},
          {"farthest_points", farthest_points, rows, size_family::rows},
          {"ball_query", ball_query, rows, size_family::rows}};
}

}  // namespace bench
