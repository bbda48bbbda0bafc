// Bilinear resampling, forward. tiling.hpp draws how warps share the output.
//
// A thread owns a few output columns. It keeps the two input rows around its output row in
// registers, already blended along the width. Stepping down a row then costs one more blend and a
// store, and loads only when the output row passes an input row:
//
//     input row i      ---a---b---      upper = blend(a, b)
//     output rows         |  out        out = blend(upper, lower)
//     input row i + 1  ---c---d---      lower = blend(c, d), and the next upper
#pragma once

#include "kernels/common/ptx.hpp"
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
      const real_of<T> left = load_one(i == 0 ? row : step_from(row, low_[i]));
      const real_of<T> right = load_one(step_from(row, high_[i]));
      blended.values[i] = fma(weight_[i], right, (1 - weight_[i]) * left);
    }
    return blended;
  }

 private:
  int low_[Width];
  int high_[Width];
  real_of<T> weight_[Width];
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
    pack<T, Width> blended = pack<T, Width>::load(row).scaled(1 - weight_);
    blended.add(weight_, pack<T, Width>::load(step_from(row, high_)));
    return blended;
  }

 private:
  int high_;
  real_of<T> weight_;
};

/// A thread writes `Packs` packs of `Width` elements in each row, a warp's width apart.
template <class T, int Width, int Packs, template <class, int> class Reader>
__global__ void __launch_bounds__(128, resident_blocks<T>)
    upsample_forward(const tiled_job<T> job) {
  using real = real_of<T>;
  const warp_strip strip = job.strip(warp_in_grid());
  if (strip.first_row >= strip.end_row) return;

  Reader<T, Width> readers[Packs];
  const T* sources[Packs];
  T* targets[Packs];
  bool on_line[Packs];
#pragma unroll
  for (int k = 0; k < Packs; ++k) {
    const int place = ((strip.tile * Packs + k) * warp_size + lane()) * Width;
    on_line[k] = place < job.target_line.length;
    const column at = job.target_line.locate(on_line[k] ? place : 0);
    sources[k] = readers[k].aim(job, at);
    targets[k] = job.target.down(job.target.at(at.n, at.c, at.x), strip.first_row);
  }

  // The walk waits for one row at a time, so the later ones are sent for now. Further down than 2x,
  // most rows are never read.
  if (job.rows.ratio <= 2) {
    const int last = job.rows.taps_of(strip.end_row - 1).high;
#pragma unroll 1
    for (int row = job.rows.taps_of(strip.first_row).low + 2; row <= last; ++row) {
#pragma unroll
      for (int k = 0; k < Packs; ++k) prefetch_to_l2(job.source.down(sources[k], row));
    }
  }

  pack<T, Width> upper[Packs];
  pack<T, Width> lower[Packs];
  const auto read_row = [&](int row, pack<T, Width>(&blended)[Packs]) {
#pragma unroll
    for (int k = 0; k < Packs; ++k) blended[k] = readers[k].blend(job.source.down(sources[k], row));
  };

  int upper_row = -2;
  real centre = job.rows.centre_of(strip.first_row);
#pragma unroll 1
  for (int y = strip.first_row; y < strip.end_row; ++y, ++centre) {
    const real position = job.rows.position(centre);
    const int low = saturate_to_int(position);
    if (low != upper_row) {
      const int high = min(low + 1, job.rows.inputs - 1);
      if (low == upper_row + 1) {
#pragma unroll
        for (int k = 0; k < Packs; ++k) upper[k] = lower[k];
        read_row(high, lower);
      } else {
        read_row(low, upper);
        read_row(high, lower);
      }
      upper_row = low;
    }

    // As in taps_of, the last row is two halves of itself.
    const real weight = position == job.rows.last ? real{0.5} : position - static_cast<real>(low);
#pragma unroll
    for (int k = 0; k < Packs; ++k) {
      pack<T, Width> blended = upper[k].scaled(1 - weight);
      blended.add(weight, lower[k]);
      if (on_line[k]) blended.store(targets[k]);
      targets[k] = job.target.down(targets[k], 1);
    }
  }
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
