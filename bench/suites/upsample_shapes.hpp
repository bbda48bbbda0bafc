#pragma once

#include <launchfit/kernels/tensor_view.hpp>
#include <vector>

namespace bench {

struct upsample_shape {
  launchfit::nchw input;
  std::int64_t height;
  std::int64_t width;

  launchfit::nchw output() const { return {input.n, input.c, height, width}; }
};

/// Decoders, segmentation heads and video. In two types and two layouts, they are the 28 cases.
inline std::vector<upsample_shape> standard_shapes() {
  return {{{8, 256, 64, 64}, 128, 128},     {{16, 64, 128, 128}, 256, 256},
          {{8, 21, 65, 65}, 513, 513},      {{4, 19, 128, 256}, 1024, 2048},
          {{8, 3, 1080, 1920}, 2160, 3840}, {{32, 512, 16, 16}, 64, 64},
          {{16, 3, 1080, 1920}, 720, 1280}};
}

/// Shapes that a kernel tuned for the standard ones might be bad at.
inline std::vector<upsample_shape> awkward_shapes() {
  return {
      {{16, 67, 127, 131}, 253, 263},    // Odd everything.
      {{1, 1, 3001, 3001}, 7001, 7001},  // Batch 1, and 1 to 5 channels.
      {{1, 2, 2160, 3840}, 2880, 5120},
      {{1, 3, 2160, 3840}, 4320, 7680},
      {{8, 4, 720, 1280}, 1080, 1920},  // Ratios that are not whole.
      {{8, 5, 1000, 1000}, 1100, 900},
      {{32, 3, 1024, 1024}, 224, 224},  // Far down; it need not read all of its input.
      {{256, 1024, 7, 7}, 14, 14},      // Small feature maps.
      {{64, 512, 13, 13}, 38, 38},
      {{32, 256, 6, 6}, 60, 60},
      {{16, 256, 1, 1}, 97, 97},  // A single pixel, blown up.
  };
}

/// Common ratios that the standard shapes lack: 1.5, 2 on odd sizes, and 4.
inline std::vector<upsample_shape> other_ratio_shapes() {
  return {
      {{8, 64, 160, 160}, 240, 240}, {{8, 64, 135, 241}, 270, 482}, {{8, 32, 100, 168}, 400, 672}};
}

/// Shapes of the same kinds that had no say in the kernels or in the choice among them.
inline std::vector<upsample_shape> held_out_shapes() {
  return {{{12, 37, 181, 243}, 361, 485}, {{6, 3, 1201, 1603}, 1800, 2405},
          {{24, 96, 75, 125}, 150, 250},  {{96, 384, 19, 19}, 37, 37},
          {{4, 150, 81, 81}, 321, 321},   {{10, 6, 1350, 1350}, 1023, 1023}};
}

}  // namespace bench
