// Bilinear resampling and its transpose on the host, as plainly as possible, to check the kernels.
// It blends in double. Coordinates use `Real`, as on the GPU: at width 3001, float and double
// coordinates already differ by 1e-4.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <launchfit/kernels/tensor_view.hpp>
#include <launchfit/kernels/upsample_options.hpp>

namespace reference {

namespace lf = launchfit;

struct taps {
  std::int64_t index[2];
  double weight[2];
};

template <class Real>
taps taps_of(std::int64_t index, std::int64_t input, std::int64_t output, bool align_corners,
             lf::scale_factor scale) {
  const auto real = [](auto value) { return static_cast<Real>(value); };
  Real x = 0;
  if (!align_corners) {
    const Real ratio = scale.given ? real(1 / scale.value) : real(input) / real(output);
    x = std::max(real(0), std::fma(ratio, real(index) + real(0.5), real(-0.5)));
  } else if (output > 1) {
    x = real(input - 1) / real(output - 1) * real(index);
  }
  if (x >= real(input - 1)) return {{input - 1, input - 1}, {1, 0}};
  const auto low = static_cast<std::int64_t>(x);
  const double fraction = static_cast<double>(x) - static_cast<double>(low);
  return {{low, low + 1}, {1 - fraction, fraction}};
}

/// Calls `term(input element, output element, weight)` for every term of the linear map.
template <class Real, class In, class Out, class Term>
void for_each_term(const lf::tensor_view<In>& input, const lf::tensor_view<Out>& output,
                   lf::upsample_options options, Term term) {
  if (input.size.h == output.size.h && input.size.w == output.size.w) options = {};  // A copy.
  const auto at = [](const auto& view, std::int64_t plane, std::int64_t y, std::int64_t x) {
    return view.data + plane / view.size.c * view.stride.n + plane % view.size.c * view.stride.c +
           y * view.stride.h + x * view.stride.w;
  };
  const bool align = options.align_corners;
  for (std::int64_t y = 0; y < output.size.h; ++y) {
    const taps rows = taps_of<Real>(y, input.size.h, output.size.h, align, options.scale_h);
    for (std::int64_t x = 0; x < output.size.w; ++x) {
      const taps columns = taps_of<Real>(x, input.size.w, output.size.w, align, options.scale_w);
      for (std::int64_t plane = 0; plane < output.size.n * output.size.c; ++plane) {
        for (int tap = 0; tap < 4; ++tap) {
          term(*at(input, plane, rows.index[tap / 2], columns.index[tap % 2]),
               *at(output, plane, y, x), rows.weight[tap / 2] * columns.weight[tap % 2]);
        }
      }
    }
  }
}

/// Adds the resampled `input` to `output`.
template <class Real, class In>
void upsample_bilinear(const lf::tensor_view<In>& input, const lf::tensor_view<double>& output,
                       const lf::upsample_options& options = {}) {
  for_each_term<Real>(input, output, options,
                      [](double from, double& to, double weight) { to += weight * from; });
}

/// Adds the transpose of the resampling, applied to `grad_output`, to `grad_input`.
template <class Real, class Out>
void upsample_bilinear_backward(const lf::tensor_view<Out>& grad_output,
                                const lf::tensor_view<double>& grad_input,
                                const lf::upsample_options& options = {}) {
  for_each_term<Real>(grad_input, grad_output, options,
                      [](double& to, double from, double weight) { to += weight * from; });
}

}  // namespace reference
