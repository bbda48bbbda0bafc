// Bilinear resampling, backward, for planar rows that grew by a whole scale, as in most decoders.
//
// A thread reads 8 output columns once, in packs, and sums them down. Their weights across are
// constants, and what belongs to the inputs on either side goes to the neighbouring lanes:
//
//     outputs    | o o o o o o o o | o o o o o o o o |
//                  \ /   \ /   \ /  X  \ /   \ /
//     inputs     |  i   i   i   i  |  i   i   i   i  |
#pragma once

#include "kernels/upsample/backward.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int whole_scale_columns = 8;

/// A warp's first and last lane only supply their neighbours.
constexpr int whole_scale_lanes = warp_size - 2;

template <class T, int Scale>
class whole_scale_windows {
  using real = real_of<T>;
  using columns = pack<T, whole_scale_columns>;
  static constexpr int width = pack_width<T>;
  static constexpr int inputs = whole_scale_columns / Scale;

 public:
  __device__ whole_scale_windows(const tiled_job<T>& job, int tile) : job_(job) {
    const int place = (tile * whole_scale_lanes + lane() - 1) * inputs;
    const bool on_line = place >= 0 && place < job.target_line.length;
    const column at = job.target_line.locate(on_line ? place : 0);
    source_ = job.source.at(at.n, at.c, at.x * Scale);
    target_ = job.target.at(at.n, at.c, at.x);
    stores_ = on_line && lane() > 0 && lane() <= whole_scale_lanes;
    starts_row_ = at.x == 0;
    ends_row_ = at.x + inputs == job.columns.inputs;
  }

  template <int Rows>
  __device__ void read(const row_walk& walk, columns (&rows)[Rows]) const {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      const T* const from = job_.source.down(source_, walk[row]);
#pragma unroll
      for (int first = 0; first < whole_scale_columns; first += width) {
        const auto part = pack<T, width>::template load<load_kind::read_only>(from + first);
#pragma unroll
        for (int i = 0; i < width; ++i) rows[row].values[first + i] = part.values[i];
      }
    }
  }

  /// The whole warp must call it.
  __device__ void store(int row, const columns& sums) const {
    real shares[inputs + 2] = {};  // With the inputs on either side.
#pragma unroll
    for (int i = 0; i < whole_scale_columns; ++i) {
      const taps<real> at = whole_scale_taps<Scale, real>(i);
      shares[at.low] = fma(1 - at.weight, sums.values[i], shares[at.low]);
      shares[at.high] = fma(at.weight, sums.values[i], shares[at.high]);
    }
    const real from_before = __shfl_up_sync(~0U, shares[inputs + 1], 1);
    const real from_after = __shfl_down_sync(~0U, shares[0], 1);
    shares[1] += starts_row_ ? shares[0] : from_before;
    shares[inputs] += ends_row_ ? shares[inputs + 1] : from_after;

    pack<T, inputs> total;
#pragma unroll
    for (int i = 0; i < inputs; ++i) total.values[i] = shares[i + 1];
    if (stores_) total.store(job_.target.down(target_, row));
  }

 private:
  const tiled_job<T>& job_;
  const T* source_;
  T* target_;
  bool stores_;
  bool starts_row_;
  bool ends_row_;
};

template <class T, int Scale>
__global__ void __launch_bounds__(128, 7) upsample_backward_whole(const tiled_job<T> job) {
  const warp_strip strip = job.strip(warp_in_grid());
  if (strip.first_row >= strip.end_row) return;
  sum_down<T, whole_scale_columns, 8 / sizeof(T)>(job.rows, strip,
                                                  whole_scale_windows<T, Scale>(job, strip.tile));
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
