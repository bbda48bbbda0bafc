// Kernels of the kinds that detection and point-cloud extensions have, with a thread for each
// output. Most run both as a person would declare it, and as `launchfit migrate` would.
#include "bench/suites/policies/kernel_helpers.hpp"

namespace bench {
namespace {

constexpr int roi_bins = 7;
constexpr int roi_channels = 16;

/// Averages a few samples in each bin of each box. A larger box takes more of them.
__global__ void roi_align(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const int bin_x = i % roi_bins;
    const int bin_y = i / roi_bins % roi_bins;
    const int channel = i / (roi_bins * roi_bins) % roi_channels;
    const float* const box = p.in + p.n + 4 * (i / (roi_bins * roi_bins * roi_channels));
    const int plane_height = p.height / roi_channels;
    const float bin_width = 0.2F + 3 * box[2];
    const float bin_height = 0.2F + 3 * box[3];
    const float left = box[0] * static_cast<float>(p.width) + static_cast<float>(bin_x) * bin_width;
    const float top = (static_cast<float>(channel) + box[1]) * static_cast<float>(plane_height) +
                      static_cast<float>(bin_y) * bin_height;
    const int across = __float2int_ru(bin_width);
    const int down = __float2int_ru(bin_height);
    float total = 0;
    for (int y = 0; y < down; ++y) {
      for (int x = 0; x < across; ++x) {
        total += bilinear(
            p, left + (static_cast<float>(x) + 0.5F) * bin_width / static_cast<float>(across),
            top + (static_cast<float>(y) + 0.5F) * bin_height / static_cast<float>(down));
      }
    }
    p.out[i] = total / static_cast<float>(across * down);
  }
}

/// A 3 x 3 filter whose every tap has an offset of its own. Sixteen channels share the offsets.
__global__ void deformable_convolution(problem p) {
  const int plane = max(p.n / 16, 1);
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const float* offset = p.in + p.n + i % plane;
    const int x = i % p.width;
    const int y = i / p.width;
    float total = 0;
    for (int down = -1; down <= 1; ++down) {
      for (int across = -1; across <= 1; ++across, offset += 2 * plane) {
        total += bilinear(p, static_cast<float>(x + across) + 2 * offset[0] - 1,
                          static_cast<float>(y + down) + 2 * offset[plane] - 1);
      }
    }
    p.out[i] = total;
  }
}

/// The founding case: each thread doubles one pixel of every channel.
__global__ void upsample(problem p) {
  const int i = global_x();
  if (i >= p.n) return;
  const int row = i / p.width;
  const float x = 0.5F * static_cast<float>(i % p.width) - 0.25F;
  const float y = 0.5F * static_cast<float>(row) - 0.25F;
  for (int channel = 0; channel < 4; ++channel) {
    p.out[i + channel * p.n] = bilinear(p, x, y);
    p.in += p.n;
  }
}

/// Batch norm's second half, with a row for each channel.
__global__ void batch_norm_apply(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const float* const channel = p.in + p.n + 4 * (i / p.width);
    p.out[i] = (p.in[i] - channel[0]) * rsqrtf(channel[1] + 1e-5F) * channel[2] + channel[3];
  }
}

/// Each point takes a weighted mean of three others of its cloud, which is a row.
__global__ void interpolate_points(problem p) {
  const int i = global_x();
  if (i >= p.n) return;
  const float* const cloud = p.in + i / p.width * p.width;
  float total = 0;
  for (int neighbour = 1; neighbour <= 3; ++neighbour) {
    const float place = p.in[neighbour * p.n + i] * static_cast<float>(p.width - 1);
    total += (place - floorf(place)) * cloud[static_cast<int>(place)];
  }
  p.out[i] = total;
}

/// The sigmoid focal loss of each score, of which one in a hundred is a positive.
__global__ void focal_loss(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const float probability = 1 / (1 + expf(4 - 8 * p.in[i]));
    const bool is_positive = p.in[p.n + i] < 0.01F;
    const float right = is_positive ? probability : 1 - probability;
    p.out[i] = -(is_positive ? 0.25F : 0.75F) * powf(1 - right, 1.5F) * logf(right);
  }
}

/// A 3 x 3 filter over the pixels that are in the image, with weights for each band of 32 rows.
__global__ void depthwise_convolution(problem p) {
  for (int i = global_x(); i < p.n; i += stride_x()) {
    const int x = i % p.width;
    const int y = i / p.width;
    const float* const weights = p.in + p.n + 9 * (y / 32);
    float total = 0;
    for (int row = max(y - 1, 0); row <= min(y + 1, p.height - 1); ++row) {
      for (int column = max(x - 1, 0); column <= min(x + 1, p.width - 1); ++column)
        total += weights[3 * (row - y + 1) + column - x + 1] * p.in[row * p.width + column];
    }
    p.out[i] = total;
  }
}

__global__ void bilateral_filter(problem p) {
  const int x = global_x();
  const int y = global_y();
  if (x >= p.width || y >= p.height) return;
  const float centre = at_clamped(p, x, y);
  float total = 0;
  float weights = 0;
  for (int down = -2; down <= 2; ++down) {
    for (int across = -2; across <= 2; ++across) {
      const float value = at_clamped(p, x + across, y + down);
      const float weight = __expf(-0.2F * static_cast<float>(across * across + down * down) -
                                  8 * (value - centre) * (value - centre));
      total += weight * value;
      weights += weight;
    }
  }
  p.out[y * p.width + x] = total / weights;
}

}  // namespace

std::vector<workload> vision_workloads() {
  return {{"roi_align", roi_align, strided_1d},
          {"deformable_convolution", deformable_convolution, strided_1d},
          {"batch_norm_apply", batch_norm_apply, strided_1d},
          {"interpolate_points", interpolate_points, cover_1d},
          {"focal_loss", focal_loss, strided_1d},
          {"bilateral_filter", bilateral_filter, cover_2d},
          {"split_depthwise_convolution", depthwise_convolution, split_1d<512>},
          {"split_roi_align", roi_align, split_1d<512, 4096>},
          {"split_deformable_convolution", deformable_convolution, split_1d<1024, 65535>},
          {"split_upsample", upsample, split_1d<1024>},
          {"split_batch_norm_apply", batch_norm_apply, split_1d<512, 4096>},
          {"split_interpolate_points", interpolate_points, split_1d<256>}};
}

}  // namespace bench
