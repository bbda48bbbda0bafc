// The backward walk of backward.hpp, on a slab, for windows of a few outputs. A thread keeps every
// weight and place of its windows in registers.
#pragma once

#include "kernels/upsample/backward.hpp"
#include "kernels/upsample/slab.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int max_slab_taps = 6;

template <class T>
class backward_slab {
  using real = real_of<T>;

 public:
  static constexpr int columns = 8 / sizeof(T);  ///< For each thread.
  static constexpr int min_blocks = columns == 4 ? 2 : 4;

  __host__ __device__ static int sources(const axis_map<real>& axis) { return axis.outputs; }
  __host__ __device__ static int targets(const axis_map<real>& axis) { return axis.inputs; }

  __device__ static span source_of(const axis_map<real>& axis, span target) {
    return {axis.first_output(target.first - 1), axis.first_output(target.end)};
  }

  /// No `source_of` that many targets is longer, if the scale agrees with the sizes.
  static int most_sources(const axis_map<real>& axis, int count) {
    const double reach = std::fmax(count + 1, 2.5);  // Input 1 reaches back to -0.5.
    return static_cast<int>(std::fmin(axis.outputs, (reach + axis.rounding()) / axis.ratio + 1));
  }

  /// Each window must have from one to `max_slab_taps` outputs.
  __device__ backward_slab(const slab_job<T>& job, span source, span target) {
    const axis_map<real>& axis = job.columns;
    const int pixel_bytes = job.channels.divisor() * static_cast<int>(sizeof(T));
    int most = 0;
#pragma unroll
    for (int k = 0; k < columns; ++k) {
      const slab_column at = column_of(job, k, source, target);
      // The outputs that are clamped to input 0 would widen the next window, with weights of 0.
      int first = axis.first_output(at.x - 1);
      while (at.x == 1 && axis.position(axis.centre_of(first)) == 0) ++first;
      const auto x = static_cast<real>(at.x);
      const real centre = axis.centre_of(first);
      target_[k] = at.target;
      taps_[k][0] = opaque(at.source + static_cast<unsigned>(first * pixel_bytes));
      weights_[k][0] = tent(x, axis.position(centre));
#pragma unroll
      for (int tap = 1; tap < max_slab_taps; ++tap) {
        // A spare tap repeats the last, with a weight that rounding loses. One of 0 would turn an
        // infinity into NaN.
        const real position = axis.position(centre + static_cast<real>(tap));
        const bool exists = first + tap < axis.outputs && position < x + 1;
        taps_[k][tap] = opaque(taps_[k][tap - 1] + static_cast<unsigned>(exists ? pixel_bytes : 0));
        weights_[k][tap] = exists ? tent(x, position) : real{1e-30F};
        if (exists) most = max(most, tap);
      }
    }
#pragma unroll
    for (int apart = 1; apart < warp_size; apart *= 2)
      most = max(most, __shfl_xor_sync(~0U, most, apart));
    last_tap_ = static_cast<int>(__shfl_sync(~0U, static_cast<unsigned>(most), 0));
  }

  __device__ void resample(const axis_map<real>& axis, span outputs, staged_rows_at source,
                           span inputs, staged_rows_at target) const {
    const auto walk = [&](auto taps) {
      sum_down<decltype(taps)::value>(axis, outputs, source, inputs, target);
    };
    if (last_tap_ < 3) return walk(std::integral_constant<int, 3>());
    if (last_tap_ < 4) return walk(std::integral_constant<int, 4>());
    if (last_tap_ < 5) return walk(std::integral_constant<int, 5>());
    walk(std::integral_constant<int, max_slab_taps>());
  }

 private:
  using row = pack<T, columns>;

  template <int Taps>
  __device__ row sum_across(unsigned from) const {
    row sums;
#pragma unroll
    for (int k = 0; k < columns; ++k) {
      sums.values[k] = weights_[k][0] * load_staged<T>(taps_[k][0] + from);
#pragma unroll
      for (int tap = 1; tap < Taps; ++tap)
        sums.values[k] =
            fma(weights_[k][tap], load_staged<T>(taps_[k][tap] + from), sums.values[k]);
    }
    return sums;
  }

  template <int Taps>
  __device__ void sum_down(const axis_map<real>& axis, span outputs, staged_rows_at source,
                           span inputs, staged_rows_at target) const {
    unsigned from = source.first;
    const unsigned end = from + source.pitch * static_cast<unsigned>(outputs.size());
    real centre = axis.centre_of(outputs.first);
    real position = axis.position(centre);
    auto bottom = static_cast<real>(inputs.first);
    // Adds the outputs between two input rows to the upper one, and returns the lower one's share.
    const auto step_down = [&](row& upper) {
      row lower{};
#pragma unroll 1
      for (; position < bottom && from != end; from += source.pitch) {
        const row sums = sum_across<Taps>(from);
        upper.add(bottom - position, sums);
        lower.add(position - (bottom - 1), sums);
        position = axis.position(++centre);
      }
      ++bottom;
      return lower;
    };

    row upper{};
    const unsigned last = target.first + target.pitch * static_cast<unsigned>(inputs.size() - 1);
#pragma unroll 1
    for (unsigned to = target.first - target.pitch;; to += target.pitch) {
      const row lower = step_down(upper);
      if (to != target.first - target.pitch) store_staged(target_, to, upper);
      if (to == last) return;
      upper = lower;
    }
  }

  unsigned taps_[columns][max_slab_taps];
  real weights_[columns][max_slab_taps];
  unsigned target_[columns];
  int last_tap_;  ///< In the widest of the warp's windows.
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
