// How a thread of the forward kernel reads an input row, and blends it along the width.
#pragma once

#include "kernels/upsample/tiling.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Reads `Width` neighbours on the line one by one, wherever their taps are.
template <class T, int Width>
class gathering_reader {
 public:
  /// Returns the address in input row 0 from which `blend` counts.
  __device__ const T* aim(const tiled_job<T>& job, column at) {
    const int first_x = job.columns.taps_of(at.x).low;
    const T* const origin = job.source.at(at.n, at.c, first_x);

    // A pack stays within one row of one image, so its channel changes only if pixels interleave.
    const int channels = job.target_line.inner_channels.divisor();
    const int first_c = channels > 1 ? at.c : 0;
    int c = first_c;
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      const taps<real_of<T>> across = job.columns.taps_of(at.x);
      const int channel_offset = (c - first_c) * static_cast<int>(job.source.channel_stride);
      low_[i] = (across.low - first_x) * job.source.column_stride + channel_offset;
      high_[i] = (across.high - first_x) * job.source.column_stride + channel_offset;
      weight_[i] = across.weight;
      if (++c == channels) {
        c = 0;
        ++at.x;
      }
    }
    return origin;
  }

  __device__ pack<T, Width> blend(const T* row) const {
    pack<T, Width> blended;
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      const real_of<T> left =
          load_one<load_kind::read_only>(i == 0 ? row : step_from(row, low_[i]));
      const real_of<T> right = load_one<load_kind::read_only>(step_from(row, high_[i]));
      blended.values[i] = fma(weight_[i], right, (1 - weight_[i]) * left);
    }
    return blended;
  }

 private:
  int low_[Width];
  int high_[Width];
  real_of<T> weight_[Width];
};

/// For planar rows that grow by a whole `Scale`, as in most decoders. The weights are then
/// constants, and `Width` outputs need only one run of inputs and its two neighbours.
template <int Scale>
struct whole_scale {
  template <class T, int Width>
  class reader {
   public:
    __device__ const T* aim(const tiled_job<T>& job, column at) {
      const int first = at.x / Scale;
      before_ = first > 0 ? -1 : 0;
      after_ = first + inputs < job.columns.inputs ? inputs : inputs - 1;
      return job.source.at(at.n, at.c, first);
    }

    __device__ pack<T, Width> blend(const T* row) const {
      const pack<T, inputs> own = pack<T, inputs>::template load<load_kind::read_only>(row);
      const real_of<T> before = load_one<load_kind::read_only>(step_from(row, before_));
      const real_of<T> after = load_one<load_kind::read_only>(step_from(row, after_));
      pack<T, Width> blended;
#pragma unroll
      for (int i = 0; i < Width; ++i) {
        const taps<real_of<T>> at = whole_scale_taps<Scale, real_of<T>>(i);
        const real_of<T> left = at.low > 0 ? own.values[max(at.low - 1, 0)] : before;
        const real_of<T> right = at.low < inputs ? own.values[min(at.low, inputs - 1)] : after;
        blended.values[i] = fma(at.weight, right, (1 - at.weight) * left);
      }
      return blended;
    }

   private:
    static constexpr int inputs = Width / Scale;
    static_assert(inputs * Scale == Width, "a pack must come from whole inputs");

    int before_;
    int after_;
  };
};

/// Reads `Width` channels of one pixel, which share their taps, in one access per tap.
template <class T, int Width>
class packed_reader {
 public:
  __device__ const T* aim(const tiled_job<T>& job, column at) {
    const taps<real_of<T>> across = job.columns.taps_of(at.x);
    high_ = (across.high - across.low) * job.source.column_stride;
    weight_ = across.weight;
    return job.source.at(at.n, at.c, across.low);
  }

  __device__ pack<T, Width> blend(const T* row) const {
    pack<T, Width> blended =
        pack<T, Width>::template load<load_kind::read_only>(row).scaled(1 - weight_);
    blended.add(weight_,
                pack<T, Width>::template load<load_kind::read_only>(step_from(row, high_)));
    return blended;
  }

 private:
  int high_;
  real_of<T> weight_;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
