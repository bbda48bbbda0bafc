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

#include "kernels/upsample/ptx.hpp"
#include "kernels/upsample/readers.hpp"
#include "kernels/upsample/writers.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// A thread writes `Packs` packs of `Width` elements in each row, a warp's width apart.
template <class T, int Width, int Packs, template <class, int> class Reader,
          template <class, int> class Writer = aligned_writer>
__global__ void __launch_bounds__(128, resident_blocks<T>)
    upsample_forward(const tiled_job<T> job) {
  using real = real_of<T>;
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
      writers[k].store_and_step(job, blended);
    }
  }
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
