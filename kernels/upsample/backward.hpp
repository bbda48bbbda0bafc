// Bilinear resampling, backward. Each input element gathers from the window of outputs that read
// it, in a fixed order and without atomics, so the result repeats bit for bit.
//
// A thread owns input columns and walks down the output rows. It sums each row across its windows,
// and shares that sum between the two input rows around it:
//
//     input row i         upper += (1 - w) * sum      stored once the walk has passed row i + 1
//     output row     --o--o--o--o--  sum
//     input row i + 1     lower += w * sum            and the next upper
#pragma once

#include "kernels/upsample/windows.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// That walk. It takes `Rows` output rows at a time from `columns.read`, and gives each finished
/// input row to `columns.store`.
///
/// Neighbouring strips both read the output rows between them. Every other strip walks up instead,
/// so that they do so at the same time, and memory sends those rows once.
template <class T, int Width, int Rows, class Columns>
__device__ void sum_down(const axis_map<real_of<T>>& rows, warp_strip strip,
                         const Columns& columns) {
  using real = real_of<T>;
  const int top = rows.first_output(strip.first_row - 1);
  const int bottom = rows.first_output(strip.end_row);
  row_walk walk{strip.is_odd ? bottom - 1 : top, strip.is_odd ? -1 : 1, bottom - top};
  const auto step = static_cast<real>(walk.step);

  // The two input rows around the output row, which start one outside the strip.
  pack<T, Width> behind{};
  pack<T, Width> ahead{};
  int behind_row = strip.is_odd ? strip.end_row : strip.first_row - 1;
  auto ahead_position = static_cast<real>(behind_row + walk.step);
  const auto pass_row = [&] {
    if (behind_row >= strip.first_row && behind_row < strip.end_row)
      columns.store(behind_row, behind);
    behind = ahead;
    ahead = {};
    behind_row += walk.step;
    ahead_position += step;
  };

  real centre = rows.centre_of(walk.y);
  for (; walk.left > 0; walk.y += Rows * walk.step, walk.left -= Rows) {
    pack<T, Width> sums[Rows] = {};
    columns.read(walk, sums);
#pragma unroll
    for (int row = 0; row < Rows; ++row, centre += step) {
      if (row >= walk.left) break;
      const real position = rows.position(centre);
#pragma unroll 1
      while ((position >= ahead_position) != strip.is_odd) pass_row();
      const real weight = fabs(position - (ahead_position - step));
      behind.add(1 - weight, sums[row]);
      ahead.add(weight, sums[row]);
    }
  }
  const int end = strip.is_odd ? strip.first_row - 1 : strip.end_row;
#pragma unroll 1
  for (int left = (end - behind_row) * walk.step; left > 0; --left) pass_row();
}

template <class T, int Width, int Rows, template <class, int> class Windows>
__global__ void __launch_bounds__(128, Width == 8   ? 5
                                       : Width == 4 ? 7
                                                    : resident_blocks<T>)
    upsample_backward(const tiled_job<T> job) {
  const warp_strip strip = job.strip(warp_in_grid());
  if (strip.first_row >= strip.end_row) return;
  sum_down<T, Width, Rows>(job.rows, strip, Windows<T, Width>(job, strip.tile));
}

/// For a few inputs with huge windows, as when 1 x 1 is blown up, where the walk would leave most
/// of the GPU idle. A block takes one input row of a tile, and its warps split the window's rows.
/// It needs a `pack<T, Width>` of shared memory per thread.
template <class T, int Width, int Rows>
__global__ void upsample_backward_split(const tiled_job<T> job) {
  using real = real_of<T>;
  const warp_strip strip = job.strip(blockIdx.x);
  if (strip.first_row >= strip.end_row) return;
  const column_window<T, Width> window(job, strip.tile);
  const int input_row = strip.first_row;
  const auto warp = static_cast<int>(warp_in_block());
  const auto warps = static_cast<int>(warps_per_block());

  pack<T, Width> total{};
  const int end = job.rows.first_output(input_row + 1);
  for (int y = job.rows.first_output(input_row - 1) + warp * Rows; y < end; y += warps * Rows) {
    pack<T, Width> sums[Rows] = {};
    window.read({y, 1, end - y}, sums);
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const real position = job.rows.position(job.rows.centre_of(y + row));
      if (y + row < end) total.add(tent(static_cast<real>(input_row), position), sums[row]);
    }
  }

  auto* const totals = &shared_memory<pack<T, Width>>();
  totals[threadIdx.x] = total;
  __syncthreads();
  if (warp != 0) return;
  for (int other = 1; other < warps; ++other) total.add(1, totals[other * warp_size + lane()]);
  window.store(input_row, total);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
