// The forward walk of forward.hpp, on a slab.
#pragma once

#include "kernels/upsample/slab.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
class forward_slab {
  using real = real_of<T>;

 public:
  static constexpr int columns = 8;  ///< For each thread.
  static constexpr int min_blocks = 3;

  __host__ __device__ static int sources(const axis_map<real>& axis) { return axis.inputs; }
  __host__ __device__ static int targets(const axis_map<real>& axis) { return axis.outputs; }

  __device__ static span source_of(const axis_map<real>& axis, span target) {
    return {axis.taps_of(target.first).low, axis.taps_of(target.end - 1).high + 1};
  }

  /// No `source_of` that many targets is longer.
  static int most_sources(const axis_map<real>& axis, int count) {
    return static_cast<int>(
        std::fmin(axis.inputs, (count - 1.0) * axis.ratio + axis.rounding() + 3));
  }

  __device__ forward_slab(const slab_job<T>& job, span source, span target) {
    const int pixel_bytes = job.channels.divisor() * static_cast<int>(sizeof(T));
#pragma unroll
    for (int k = 0; k < columns; ++k) {
      const slab_column at = column_of(job, k, source, target);
      const taps<real> across = job.columns.taps_of(at.x);
      low_[k] = opaque(at.source + static_cast<unsigned>(across.low * pixel_bytes));
      high_[k] = opaque(at.source + static_cast<unsigned>(across.high * pixel_bytes));
      weight_[k] = across.weight;
      target_[k] = at.target;
    }
  }

  __device__ void resample(const axis_map<real>& axis, span inputs, staged_rows_at source,
                           span outputs, staged_rows_at target) const {
    unsigned from = source.first;
    unsigned to = target.first;
    const unsigned last = from + source.pitch * static_cast<unsigned>(inputs.size() - 1);
    const unsigned end = to + target.pitch * static_cast<unsigned>(outputs.size());
    auto top = static_cast<real>(inputs.first);
    real centre = axis.centre_of(outputs.first);
    real position = axis.position(centre);

    // Returns whether there are more outputs below `lower`.
    const auto step_down = [&](const row& upper, row& lower) {
      // As in taps_of, the last row is two halves of itself.
      if (from == last) top -= real{0.5};
      from = min(from + source.pitch, last);
      lower = blend(from);
#pragma unroll 1
      while (position < top + 1) {
        const real weight = position - top;
        row blended = upper.scaled(1 - weight);
        blended.add(weight, lower);
        store_staged(target_, to, blended);
        to += target.pitch;
        if (to == end) return false;
        position = axis.position(++centre);
      }
      ++top;
      return true;
    };
    // Two rows take turns at being the upper one, so that neither is ever moved.
    row even = blend(from);
    row odd;
#pragma unroll 1
    while (step_down(even, odd) && step_down(odd, even)) {
    }
  }

 private:
  using row = pack<T, columns>;

  __device__ row blend(unsigned from) const {
    row blended;
#pragma unroll
    for (int k = 0; k < columns; ++k) {
      blended.values[k] = fma(weight_[k], load_staged<T>(high_[k] + from),
                              (1 - weight_[k]) * load_staged<T>(low_[k] + from));
    }
    return blended;
  }

  unsigned low_[columns];
  unsigned high_[columns];
  real weight_[columns];
  unsigned target_[columns];
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
