// Bilinear resampling, backward. Each input element gathers from the window of outputs that read
// it, in a fixed order and without atomics, so the result repeats bit for bit.
//
// A thread owns an input column and walks down the output rows. It sums each row across its
// window, and shares that sum between the two input rows around it:
//
//     input row i         upper += (1 - w) * sum      stored once the walk has passed row i + 1
//     output row     --o--o--o--o--  sum
//     input row i + 1     lower += w * sum            and the next upper
//
// Where windows are wide, several lanes share a column and take turns along it, which keeps a
// warp's reads together.
#pragma once

#include "kernels/upsample/tiling.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The share of the input at `input` in an output at `position`, which is less than a sample away.
template <class Real>
__device__ Real tent(Real input, Real position) {
  return 1 - fabs(position - input);
}

/// One lane's part of the window of `Width` channels of one input column.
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

  /// Sums `Rows` output rows from `y` on, repeating `last_y` past it. Taking several rows at once
  /// shares the work of finding each weight, and keeps several loads in flight.
  template <int Rows>
  __device__ void sum_across(int y, int last_y, pack<T, Width> (&sums)[Rows]) const {
    const int step = 1 << job_.lanes_per_column_log2;
    const T* top = source_;
    real centre = first_;  // Exact at every step, since a tiled side is at most 2^22.
#pragma unroll 1
    while (centre < end_) {
      const real weight = tent(x_, job_.columns.position(centre));
#pragma unroll
      for (int row = 0; row < Rows; ++row) {
        sums[row].add(weight, pack<T, Width>::load(job_.source.down(top, min(y + row, last_y))));
      }
      centre += static_cast<real>(step);
      top = step_from(top, job_.source.column_stride, step * static_cast<int>(sizeof(T)));
    }
  }

  /// Adds up the lanes that share this column. The whole warp must call it.
  __device__ void store(int row, pack<T, Width> total) const {
    if (Width == 1) {
#pragma unroll 1
      for (int apart = warp_size >> job_.lanes_per_column_log2; apart < warp_size; apart *= 2) {
        total.values[0] += __shfl_xor_sync(~0U, total.values[0], apart);
      }
    }
    if (stores_) total.store(job_.target.down(target_, row));
  }

 private:
  const tiled_job<T>& job_;
  const T* source_;
  T* target_;
  real x_;
  real first_;
  real end_;
  bool stores_;
};

/// Lanes share a column only where `Width` is 1.
template <class T, int Width, int Rows>
__global__ void __launch_bounds__(128, resident_blocks<T>)
    upsample_backward(const tiled_job<T> job) {
  using real = real_of<T>;
  const warp_strip strip = job.strip(warp_in_grid());
  if (strip.first_row >= strip.end_row) return;
  const column_window<T, Width> window(job, strip.tile);

  pack<T, Width> upper{};
  pack<T, Width> lower{};
  int upper_row = strip.first_row - 1;
  auto lower_position = static_cast<real>(strip.first_row);
  const auto step_down = [&] {
    if (upper_row >= strip.first_row) window.store(upper_row, upper);
    upper = lower;
    lower = {};
    ++upper_row;
    ++lower_position;
  };

  const int end = job.rows.first_output(strip.end_row);
  for (int y = job.rows.first_output(strip.first_row - 1); y < end; y += Rows) {
    pack<T, Width> sums[Rows] = {};
    window.sum_across(y, end - 1, sums);
    const real centre = job.rows.centre_of(y);
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      if (y + row >= end) break;
      const real position = job.rows.position(centre + static_cast<real>(row));
#pragma unroll 1
      while (position >= lower_position) step_down();
      const real weight = position - (lower_position - 1);
      upper.add(1 - weight, sums[row]);
      lower.add(weight, sums[row]);
    }
  }
#pragma unroll 1
  while (upper_row < strip.end_row) step_down();
}

/// For a few inputs with huge windows, as when 1 x 1 is blown up, where the walk above would leave
/// most of the GPU idle. A block takes one input row of a tile, and its warps split the window's
/// rows. It needs a `real_of<T>` of shared memory per thread.
template <class T, int Rows>
__global__ void upsample_backward_split(const tiled_job<T> job) {
  using real = real_of<T>;
  const warp_strip strip = job.strip(blockIdx.x);
  const column_window<T, 1> window(job, strip.tile);
  const int input_row = strip.first_row;
  const auto warp = static_cast<int>(warp_in_block());
  const auto warps = static_cast<int>(warps_per_block());

  pack<T, 1> total{};
  const int end = job.rows.first_output(input_row + 1);
  for (int y = job.rows.first_output(input_row - 1) + warp * Rows; y < end; y += warps * Rows) {
    pack<T, 1> sums[Rows] = {};
    window.sum_across(y, end - 1, sums);
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const real position = job.rows.position(job.rows.centre_of(y + row));
      if (y + row < end) total.add(tent(static_cast<real>(input_row), position), sums[row]);
    }
  }

  extern __shared__ double shared_memory[];
  auto* const totals = reinterpret_cast<real*>(shared_memory);
  totals[threadIdx.x] = total.values[0];
  __syncthreads();
  if (warp != 0) return;
  for (int other = 1; other < warps; ++other) total.values[0] += totals[other * warp_size + lane()];
  window.store(input_row, total);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
