// Where each output sample lies among the input samples.
#pragma once

#include <cuda_runtime.h>

#include <launchfit/kernels/element_types.hpp>
#include <launchfit/kernels/upsample_options.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

__device__ inline int saturate_to_int(float value) { return __float2int_rz(value); }
__device__ inline int saturate_to_int(double value) { return __double2int_rz(value); }

/// A float cannot hold every int above 2^24.
__device__ inline float at_least(int value, float /*type*/) { return __int2float_ru(value); }
__device__ inline double at_least(int value, double /*type*/) { return value; }

/// An output sample is (1 - weight) * input[low] + weight * input[high].
template <class Real>
struct taps {
  int low;
  int high;  ///< low + 1, or low at the far edge.
  Real weight;
};

/// For output `i` of a run that grew by a whole `Scale`. It counts from the input before the run.
template <int Scale, class Real>
__device__ constexpr taps<Real> whole_scale_taps(int i) {
  const int low = (i + Scale / 2) / Scale;
  return {low, low + 1, static_cast<Real>((i + Scale / 2) % Scale * 2 + 1) / (2 * Scale)};
}

/// One axis. Every kernel places samples with `position`, so backward is forward's transpose.
template <class Real>
struct axis_map {
  int inputs;
  int outputs;
  Real last;    ///< The last input's position.
  Real centre;  ///< A sample's place within its pixel: 0.5, or 0 with align_corners.
  Real ratio;   ///< Input samples per output sample.
  Real inverse_ratio;

  axis_map(std::int64_t input_length, std::int64_t output_length, bool align_corners,
           scale_factor scale)
      : inputs(static_cast<int>(input_length)),
        outputs(static_cast<int>(output_length)),
        last(static_cast<Real>(inputs - 1)),
        centre(align_corners ? 0 : Real{0.5}) {
    if (align_corners) {
      ratio = outputs > 1 ? last / static_cast<Real>(outputs - 1) : 0;
    } else {
      ratio = scale.given ? static_cast<Real>(1 / scale.value)
                          : static_cast<Real>(inputs) / static_cast<Real>(outputs);
    }
    inverse_ratio = ratio > 0 ? 1 / ratio : static_cast<Real>(outputs);
  }

  /// The most by which rounding can stretch the distance between two positions.
  double rounding() const { return inputs * 2.4e-7; }

  /// An output's index, in the form that `position` takes. Loops step it by 1 and convert nothing.
  __device__ Real centre_of(int output) const { return static_cast<Real>(output) + centre; }

  __device__ Real position(Real output_centre) const {
    return fmin(fmax(fma(ratio, output_centre, -centre), Real{0}), last);
  }

  __device__ taps<Real> taps_of(int output) const {
    const Real x = position(centre_of(output));
    // Two halves of the last sample add up to it exactly, also when it is infinite.
    if (x == last) return {inputs - 1, inputs - 1, Real{0.5}};
    const int low = saturate_to_int(x);
    return {low, low + 1, x - static_cast<Real>(low)};
  }

  /// The first output whose low tap is `input` or later. The outputs that read input i are thus
  /// those from first_output(i - 1) up to first_output(i + 1).
  __device__ int first_output(int input) const {
    if (input <= 0) return 0;
    if (input >= inputs) return outputs;
    // Inverting the map gives a guess; only the map itself knows how it rounds.
    int output = min(saturate_to_int(ceil(centre_of(input) * inverse_ratio - centre)), outputs);
    const Real edge = fmin(at_least(input, Real{}), last);
    const auto reaches = [&](int index) { return fma(ratio, centre_of(index), -centre) >= edge; };
#pragma unroll 1
    while (reaches(output - 1) && output > 0) --output;
#pragma unroll 1
    while (!reaches(output) && output < outputs) ++output;
    return output;
  }
};

/// Either direction: it reads `source`, and writes all of `target`.
template <class T>
struct resampling {
  tensor_view<const T> source;
  tensor_view<T> target;
  axis_map<real_of<T>> rows;
  axis_map<real_of<T>> columns;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
