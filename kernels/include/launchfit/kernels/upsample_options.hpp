// How bilinear resampling places its samples. The rules are those of PyTorch on CUDA.
#pragma once

#include <launchfit/kernels/tensor_view.hpp>
#include <launchfit/model/status.hpp>

LAUNCHFIT_BEGIN_NAMESPACE

/// Output length over input length, or nothing.
struct scale_factor {
  constexpr scale_factor() = default;
  constexpr scale_factor(double factor) : given(true), value(factor) {}

  bool given = false;
  double value = 0;
};

/// The arguments of PyTorch's `interpolate` that bear on bilinear resampling.
struct upsample_options {
  /// Puts the first and last output samples on the first and last input samples.
  bool align_corners = false;

  /// Samples lie 1 / scale apart; without a scale, input length / output length apart.
  /// `align_corners` ignores both.
  scale_factor scale_h;
  scale_factor scale_w;
};

/// The output size for resampling by scale: each side times its scale, rounded down.
LAUNCHFIT_NODISCARD result<nchw> scaled_size(const nchw& input, double scale_h, double scale_w);

LAUNCHFIT_END_NAMESPACE
