// How a thread of the backward kernel sums an output row across its input columns' windows.
#pragma once

#include "kernels/common/chunks.hpp"
#include "kernels/common/ptx.hpp"
#include "kernels/upsample/tiling.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The output rows that a walk has yet to read.
struct row_walk {
  int y;
  int step;
  int left;

  /// The row that is `i` steps on, or the last.
  __device__ int operator[](int i) const { return y + step * min(i, left - 1); }
};

/// The share of the input at `input` in an output at `position`, which is less than a sample away.
template <class Real>
__device__ Real tent(Real input, Real position) {
  return 1 - fabs(position - input);
}

/// The window of `Width` channels of one input column. Where it is wide, several lanes share it and
/// take turns along it, which keeps a warp's reads together.
template <class T, int Width>
class column_window {
 public:
  using real = real_of<T>;

  __device__ column_window(const tiled_job<T>& job, int tile) : job_(job) {
    const int columns = warp_size >> job.lanes_per_column_log2;
    const int part = lane() >> (5 - job.lanes_per_column_log2);
    const int place = (tile * columns + (lane() & (columns - 1))) * Width;
    // A lane past the line's end stays, with an empty window, since shuffles need the whole warp.
    const bool on_line = place < job.target_line.length;
    const column at = job.target_line.locate(on_line ? place : 0);
    const int first = job.columns.first_output(at.x - 1) + part;
    x_ = static_cast<real>(at.x);
    first_ = job.columns.centre_of(first);
    end_ = job.columns.centre_of(on_line ? job.columns.first_output(at.x + 1) : 0);
    source_ = job.source.at(at.n, at.c, min(first, job.columns.outputs - 1));
    target_ = job.target.at(at.n, at.c, at.x);
    stores_ = on_line && part == 0;
  }

  /// Sums the next `Rows` output rows. Taking several rows at once
  /// shares the work of finding each weight, and keeps several loads in flight.
  template <int Rows>
  __device__ void read(const row_walk& walk, pack<T, Width> (&sums)[Rows]) const {
    const int step = 1 << job_.lanes_per_column_log2;
    const T* top = source_;
    real centre = first_;  // Exact at every step, since a tiled side is at most 2^22.
#pragma unroll 1
    while (centre < end_) {
      bits_of<sizeof(T) * Width> loaded[taps_at_once][Rows] = {};
#pragma unroll
      for (int tap = 0; tap < taps_at_once; ++tap) {
#pragma unroll
        for (int row = 0; row < Rows; ++row) {
          if (tap == 0 || centre + static_cast<real>(tap * step) < end_)
            loaded[tap][row] =
                load_chunk<Width, load_kind::read_only>(job_.source.down(top, walk[row]), true);
        }
        top = step_from(top, job_.source.column_stride, step * static_cast<int>(sizeof(T)));
      }
#pragma unroll
      for (int tap = 0; tap < taps_at_once; ++tap, centre += static_cast<real>(step)) {
        const real weight = tent(x_, job_.columns.position(centre));
#pragma unroll
        for (int row = 0; row < Rows; ++row)
          sums[row].add(weight, pack<T, Width>::widened(loaded[tap][row]));
      }
    }
  }

  /// Adds up the lanes that share this column. The whole warp must call it.
  __device__ void store(int row, pack<T, Width> total) const {
#pragma unroll 1
    for (int apart = warp_size >> job_.lanes_per_column_log2; apart < warp_size; apart *= 2) {
#pragma unroll
      for (real& value : total.values) value += __shfl_xor_sync(~0U, value, apart);
    }
    if (stores_) total.store(job_.target.down(target_, row));
  }

 private:
  /// Memory is much faster at neighbouring pixels' channels when they are asked for together.
  static constexpr int taps_at_once = Width > 1 ? 4 : 1;

  const tiled_job<T>& job_;
  const T* source_;
  T* target_;
  real x_;
  real first_;
  real end_;
  bool stores_;
};

/// The windows of `Width` neighbours on the line, where none holds more than two outputs. That is
/// so for downsampling, whose gradient is mostly stores, and this way they are whole packs.
template <class T, int Width>
class narrow_windows {
 public:
  using real = real_of<T>;

  __device__ narrow_windows(const tiled_job<T>& job, int tile) : job_(job) {
    const int place = (tile * warp_size + lane()) * Width;
    stores_ = place < job.target_line.length;
    const column at = job.target_line.locate(stores_ ? place : 0);
    const axis_map<real>& columns = job.columns;
    const int origin = min(columns.first_output(at.x - 1), columns.outputs - 1);
    source_ = job.source.at(at.n, at.c, origin);
    target_ = job.target.at(at.n, at.c, at.x);

    // A pack stays within one row of one image, so its channel changes only if pixels interleave.
    const int channels = job.target_line.inner_channels.divisor();
    const int first_c = channels > 1 ? at.c : 0;
    const real end = columns.centre_of(columns.outputs);
    real centre = columns.centre_of(origin);
    auto x = static_cast<real>(at.x);
    int c = first_c;
    int offset = 0;
#pragma unroll
    for (int i = 0; i < Width; ++i) {
      if (columns.position(centre) < x - 1) {
        ++centre;
        offset += job.source.column_stride;
      }
      const int first = offset + (c - first_c) * static_cast<int>(job.source.channel_stride);
#pragma unroll
      for (int tap = 0; tap < 2; ++tap) {
        const real tap_centre = centre + static_cast<real>(tap);
        const bool exists = tap_centre < end;
        weights_[i][tap] = exists ? tent(x, columns.position(tap_centre)) : 0;
        offsets_[i][tap] = exists ? first + tap * job.source.column_stride : 0;
      }
      if (++c == channels) {
        c = 0;
        ++x;
      }
    }
  }

  template <int Rows>
  __device__ void read(const row_walk& walk, pack<T, Width> (&sums)[Rows]) const {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      prefetch_to_l2(job_.source.down(source_, walk[2 * Rows + row]));
      const T* const origin = job_.source.down(source_, walk[row]);
#pragma unroll
      for (int i = 0; i < Width; ++i) {
#pragma unroll
        for (int tap = 0; tap < 2; ++tap) {
          // A weight of 0 would not keep an infinity from outside the window out of the sum.
          real& sum = sums[row].values[i];
          const real value = load_one<load_kind::read_only>(step_from(origin, offsets_[i][tap]));
          sum = weights_[i][tap] > 0 ? fma(weights_[i][tap], value, sum) : sum;
        }
      }
    }
  }

  __device__ void store(int row, const pack<T, Width>& total) const {
    if (stores_) total.store(job_.target.down(target_, row));
  }

 private:
  const tiled_job<T>& job_;
  const T* source_;
  T* target_;
  int offsets_[Width][2];
  real weights_[Width][2];  ///< At most 0 for an output outside the window.
  bool stores_;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
