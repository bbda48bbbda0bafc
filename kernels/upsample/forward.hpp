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
#include "kernels/upsample/readers.hpp"
#include "kernels/upsample/writers.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The walk. Each of a thread's `Packs` has a reader, its place in input row 0, and a writer.
template <class T, int Width, int Packs, class Reader, class Writer>
__device__ void blend_down(const tiled_job<T>& job, warp_strip strip,
                           const Reader (&readers)[Packs], const T* const (&sources)[Packs],
                           Writer (&writers)[Packs]) {
  using real = real_of<T>;
  const axis_map<real>& rows = job.rows;

  // The walk waits for one row at a time, so the next two are sent for early. Further down than 2x,
  // most rows are never read.
  const auto prefetch = [&](int row) {
#pragma unroll
    for (int k = 0; k < Packs; ++k) {
      if (rows.ratio <= 2 && row < rows.inputs) prefetch_to_l2(job.source.down(sources[k], row));
    }
  };

  pack<T, Width> upper[Packs];
  pack<T, Width> lower[Packs];
  const auto read_row = [&](int row, pack<T, Width>(&blended)[Packs]) {
#pragma unroll
    for (int k = 0; k < Packs; ++k) blended[k] = readers[k].blend(job.source.down(sources[k], row));
  };

  int upper_row = -2;
  real centre = rows.centre_of(strip.first_row);
  real position = rows.position(centre);
  const real end = rows.centre_of(strip.end_row);
  prefetch(saturate_to_int(position) + 2);
#pragma unroll 1
  do {
    const int low = saturate_to_int(position);
    const int high = min(low + 1, rows.inputs - 1);
    prefetch(low + 3);
    if (low == upper_row + 1) {
#pragma unroll
      for (int k = 0; k < Packs; ++k) upper[k] = lower[k];
      read_row(high, lower);
    } else {
      read_row(low, upper);
      read_row(high, lower);
    }
    upper_row = low;

    // As in taps_of, the last row is two halves of itself.
    const real top = static_cast<real>(low) - (low == high ? real{0.5} : 0);
    const real bottom = top + 1;
#pragma unroll 1
    do {
      const real weight = position - top;
#pragma unroll
      for (int k = 0; k < Packs; ++k) {
        pack<T, Width> blended = upper[k].scaled(1 - weight);
        blended.add(weight, lower[k]);
        writers[k].store_and_step(job, blended);
      }
      position = rows.position(++centre);
    } while (position < bottom && centre < end);
  } while (centre < end);
}

/// A thread writes `Packs` packs of `Width` elements in each row, a warp's width apart.
template <class T, int Width, int Packs, template <class, int> class Reader,
          template <class, int> class Writer = aligned_writer>
__global__ void __launch_bounds__(128, resident_blocks<T>)
    upsample_forward(const tiled_job<T> job) {
  const warp_strip strip = job.strip(warp_in_grid());
  if (strip.first_row >= strip.end_row) return;

  Reader<T, Width> readers[Packs];
  const T* sources[Packs];
  Writer<T, Width> writers[Packs];
#pragma unroll
  for (int k = 0; k < Packs; ++k) {
    const column at = writers[k].aim(job, strip.tile * Packs + k, strip.first_row);
    sources[k] = readers[k].aim(job, at);
  }
  blend_down<T, Width>(job, strip, readers, sources, writers);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
