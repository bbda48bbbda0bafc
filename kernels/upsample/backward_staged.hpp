// Bilinear resampling, backward, in the other order: down first, then across.
//
// Summing across first reads every output twice, and an element at a time. Here a thread owns
// output columns, so it reads each output once, in packs. Only the few rows that the walk leaves
// are summed across, from shared memory.
//
//     output rows   | o o o o | o o o o | o o o o |     a thread sums its columns down,
//                        v         v         v
//     shared        | s s s s | s s s s | s s s s |     one row for each input row of the strip
//                       \ | /\ | /\ | /\ | /\ | /
//     input row           i    i    i    i    i         and then sums one window across
#pragma once

#include "kernels/upsample/backward.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int staged_rows = 8;

/// The output columns that a thread sums down.
constexpr int staged_columns = 8;

/// Where a column's first row is in shared memory; its other rows follow a warp's width apart. One
/// spare place for every 32 columns spreads lanes that are 2, 4 or 8 columns apart over all banks.
__host__ __device__ constexpr int staged_index(int column) {
  return column + (column >> 5) * (warp_size * (staged_rows - 1) + 1);
}

/// A block's tile is `tile_pixels` whole pixels, whose windows all lie in its threads' columns.
template <class T>
struct staged_job {
  tiled_job<T> tiled;
  line source_line;
  int tile_pixels;
  int pixels;

  /// Where on the source line the first output is that lies at or after the pixel `step` along.
  __device__ int source_place(int pixel, int step) const {
    const divider::division at = tiled.target_line.width.divide(pixel);
    return (at.quotient * tiled.columns.outputs + tiled.columns.first_output(at.remainder + step)) *
           source_line.inner_channels.divisor();
  }
};

/// A thread's output columns, as packs that are a warp's width apart.
template <class T, int Width>
class staged_reader {
  static constexpr int packs = staged_columns / Width;
  using columns = pack<T, staged_columns>;

 public:
  /// The block stages the source line from `first` up to `end`.
  __device__ staged_reader(const staged_job<T>& job, int first, int end, int first_row)
      : job_(job.tiled) {
    const int own = (static_cast<int>(warp_in_block()) * packs * warp_size + lane()) * Width;
    staged_ = &shared_memory<real_of<T>>() + staged_index(own) - first_row * warp_size;
#pragma unroll
    for (int k = 0; k < packs; ++k) {
      const int place = first + own + k * warp_size * Width;
      const column at = job.source_line.locate(place < end ? place : first);
      sources_[k] = job_.source.at(at.n, at.c, at.x);
    }
    const int spread = first + static_cast<int>(threadIdx.x) * staged_columns;
    const column at = job.source_line.locate(spread < end ? spread : first);
    ahead_ = job_.source.at(at.n, at.c, at.x);
  }

  template <int Rows>
  __device__ void read(const row_walk& walk, columns (&rows)[Rows]) const {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
#pragma unroll
      for (int k = 0; k < packs; ++k) {
        const auto part = pack<T, Width>::template load<load_kind::read_only>(
            job_.source.down(sources_[k], walk[row]));
#pragma unroll
        for (int i = 0; i < Width; ++i) rows[row].values[k * Width + i] = part.values[i];
      }
    }
    // The compiler moves no load below this, so all of them are in flight at once.
    if (packs > 1) __syncwarp();
    if (Rows < walk.left) {
#pragma unroll
      for (int row = 0; row < Rows; ++row)
        prefetch_to_l2(job_.source.down(ahead_, walk[Rows + row]));
    }
  }

  __device__ void store(int row, const columns& sums) const {
#pragma unroll
    for (int i = 0; i < staged_columns; ++i) {
      const int apart = staged_index(i / Width * warp_size * Width) + i % Width;
      staged_[row * warp_size + apart] = sums.values[i];
    }
  }

 private:
  const tiled_job<T>& job_;
  const T* sources_[packs];
  const T* ahead_;  ///< With these, the lanes prefetch all of their warp's columns at once.
  real_of<T>* staged_;
};

/// Sums the staged rows across the window of one place on the target line, and stores them.
template <class T>
__device__ void sum_across(const staged_job<T>& job, warp_strip strip, int first, int place) {
  using real = real_of<T>;
  const axis_map<real>& columns = job.tiled.columns;
  const line& target_line = job.tiled.target_line;
  const int channels = target_line.inner_channels.divisor();
  const divider::division pixel = target_line.inner_channels.divide(place);
  const int plane = target_line.width.divide(pixel.quotient).quotient;
  const column at = target_line.locate(place);
  const auto x = static_cast<real>(at.x);

  const int output = columns.first_output(at.x - 1);
  int staged_column = (plane * columns.outputs + output) * channels + pixel.remainder - first;
  real centre = columns.centre_of(output);
  const real end = columns.centre_of(columns.outputs);
  real sums[staged_rows] = {};
#pragma unroll 1
  while (centre < end && columns.position(centre) < x + 1) {
    const real weight = tent(x, columns.position(centre));
    const real* const staged = &shared_memory<real>() + staged_index(staged_column);
#pragma unroll
    for (int row = 0; row < staged_rows; ++row) {
      sums[row] = fma(weight, staged[row * warp_size], sums[row]);
    }
    staged_column += channels;
    ++centre;
  }

  const plane_view<T>& target = job.tiled.target;
  T* const top = target.down(target.at(at.n, at.c, at.x), strip.first_row);
#pragma unroll
  for (int row = 0; row < staged_rows; ++row) {
    if (strip.first_row + row < strip.end_row) round_to(*target.down(top, row), sums[row]);
  }
}

/// It needs `staged_index(warp_size * staged_columns)` reals of shared memory per warp.
template <class T, int Width, int Rows>
__global__ void __launch_bounds__(128, Width > 1 ? 6 : 5)
    upsample_backward_staged(const staged_job<T> job) {
  const warp_strip strip = job.tiled.strip(blockIdx.x);
  if (strip.first_row >= strip.end_row) return;
  const int first_pixel = strip.tile * job.tile_pixels;
  const int end_pixel = min(first_pixel + job.tile_pixels, job.pixels);
  const int first = job.source_place(first_pixel, -1) & -Width;
  const int end = job.source_place(end_pixel - 1, 1);

  if (first + static_cast<int>(warp_in_block()) * warp_size * staged_columns < end) {
    sum_down<T, staged_columns, Rows>(job.tiled.rows, strip,
                                      staged_reader<T, Width>(job, first, end, strip.first_row));
  }
  __syncthreads();

  const int channels = job.source_line.inner_channels.divisor();
  for (int place = first_pixel * channels + static_cast<int>(threadIdx.x);
       place < end_pixel * channels; place += static_cast<int>(blockDim.x)) {
    sum_across(job, strip, first, place);
  }
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
