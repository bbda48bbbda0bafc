// Either direction, for dense tensors on sm_90, through shared memory on both sides.
//
// Where rows are not aligned or taps are not evenly spaced, elements must be moved one at a time,
// and in global memory that takes more instructions than the blending does. So a block's first warp
// has TMA fetch the source of a slab of the target, the other warps resample it within shared
// memory, and TMA stores it. A block takes many slabs with the same columns. So it finds their taps
// once, and one slab is resampled while the next arrives and the last leaves.
//
// A slab is some rows of a few whole planes, or, where rows are long, a tile of one plane:
//
//     plane 0   plane 1   plane 2                |tile 0|tile 1|tile 2|
//     #######   #######   .......                |......|######|......|
//     #######   #######   .......                |......|######|......|
//     .......   .......   .......                |......|......|......|
#pragma once

#include "kernels/upsample/slab_part.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int max_slab_warps = 8;  ///< Besides the one that copies.
constexpr int slab_stages = 2;

template <class T>
struct slab_job {
  slab_side<const T> source;
  slab_side<T> target;
  axis_map<real_of<T>> rows;
  axis_map<real_of<T>> columns;
  slab_runs runs;
  divider channels;     ///< Within a pixel.
  divider tile_length;  ///< In elements.
  int tile_pixels;
  divider tiles;
  divider strips;  ///< The slabs from the top of a plane to its bottom.
  int planes;
  int slab_planes;
  int slab_rows;
  int stage_pitch;
  int slabs;  ///< Those with the same columns.
};

/// Rows in shared memory, in bytes.
struct staged_rows_at {
  unsigned first;
  unsigned pitch;
};

/// One of a thread's columns of the target. The addresses are in shared memory, and a row's offset
/// is yet to be added.
struct slab_column {
  int x;
  unsigned source;  ///< Of its channel of pixel 0.
  unsigned target;
};

/// A thread's columns are a block apart. One that is left over repeats its first, and one past the
/// end of a row repeats the last pixel, in a place that is not flushed.
template <class T>
__device__ slab_column column_of(const slab_job<T>& job, int k, span source, span target) {
  const int channels = job.channels.divisor();
  const auto own = static_cast<int>(threadIdx.x) - warp_size;
  const int place = own + k * (static_cast<int>(blockDim.x) - warp_size);
  const int used = place < job.slab_planes * job.tile_length.divisor() ? place : own;
  const divider::division plane = job.tile_length.divide(used);
  const divider::division pixel = job.channels.divide(plane.remainder);
  const auto address_of = [](int element) {
    return shared_address(&shared_memory<T>()) +
           static_cast<unsigned>(element * static_cast<int>(sizeof(T)));
  };
  return {min(target.first + pixel.quotient, target.end - 1),
          address_of(plane.quotient * job.source.plane_pitch + pixel.remainder -
                     source.first * channels),
          opaque(address_of(plane.quotient * job.target.plane_pitch + plane.remainder))};
}

template <class T>
__device__ real_of<T> load_staged(unsigned address) {
  return pack<T, 1>::widened(load_shared<bits_of<sizeof(T)>>(address)).values[0];
}

/// A 16-bit element is rounded as half of a pair, which is the faster instruction.
template <class T, int Columns>
__device__ void store_staged(const unsigned (&columns)[Columns], unsigned row,
                             const pack<T, Columns>& values) {
#pragma unroll
  for (int k = 0; k < Columns; ++k) {
    const pack<T, 4 / sizeof(T)> word{{values.values[k]}};
    store_shared<sizeof(T)>(columns[k] + row, word.rounded());
  }
}

/// What passes between the warp that copies and those that resample, for one stage of shared
/// memory.
struct slab_stage {
  mbarrier fetched;  ///< And its last target has left.
  mbarrier resampled;
  span source_rows;
  span target_rows;
  unsigned source_bytes;
  unsigned target_bytes;
};

__device__ inline slab_stage& stage_at(int index) { return (&shared_memory<slab_stage>())[index]; }

/// A block's slabs, and the stages that they take in turn.
struct slab_turns {
  int slab;
  int step;
  int stage = 0;
  unsigned parity = 0;

  __device__ void advance() {
    slab += step;
    if (++stage < slab_stages) return;
    stage = 0;
    parity ^= 1U;
  }
};

/// At each turn it refills a stage, and flushes the slab that was there.
template <class Way, class T>
__device__ void copy_slabs(const slab_job<T>& job, slab_turns turn, span source_pixels,
                           span target_pixels) {
  const int channels = job.channels.divisor();
  const auto planes_of = [&](int slab) {
    const int first = job.strips.divide(slab).quotient * job.slab_planes;
    return span{first, min(first + job.slab_planes, job.planes)};
  };
  const auto rows_of = [&](int slab) {
    const int first = job.strips.divide(slab).remainder * job.slab_rows;
    return span{first, min(first + job.slab_rows, job.target.rows)};
  };
  const auto target_of = [&](int slab) {
    return slab_part<T>(job.target, job.runs, planes_of(slab), rows_of(slab),
                        {target_pixels.first * channels, target_pixels.end * channels},
                        turn.stage * job.stage_pitch);
  };

  const int first = turn.slab;
  const int lag = slab_stages * turn.step;
#pragma unroll 1
  for (; turn.slab - lag < job.slabs; turn.advance()) {
    slab_stage& stage = stage_at(turn.stage);
    const span rows = rows_of(turn.slab);
    const span source_rows = job.runs == slab_runs::all_planes ? span{0, job.source.rows}
                                                               : Way::source_of(job.rows, rows);
    const slab_part<const T> source(job.source, job.runs, planes_of(turn.slab), source_rows,
                                    {source_pixels.first * channels, source_pixels.end * channels},
                                    turn.stage * job.stage_pitch);
    const bool has_last = turn.slab - lag >= first;
    if (has_last) stage.resampled.wait(turn.parity ^ 1U);
    if (turn.slab < job.slabs) source.start_fetching(stage.fetched);
    if (has_last) target_of(turn.slab - lag).start_flushing();
    if (lane() == 0) {
      stage.source_rows = source_rows;
      stage.target_rows = rows;
      stage.source_bytes = source.staged_bytes();
      stage.target_bytes = target_of(turn.slab).staged_bytes();
    }
    wait_for_stores<0>();
    stage.fetched.arrive();
  }
}

/// `Way` says which part of the source a part of the target needs, and resamples a slab.
template <class T, class Way>
__global__ void __launch_bounds__((max_slab_warps + 1) * warp_size,
                                  this_sm == 90 ? Way::min_blocks : 1)
    upsample_slabs(const slab_job<T> job) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ == 900
  const divider::division block = job.tiles.divide(static_cast<int>(blockIdx.x));
  const int first_x = block.remainder * job.tile_pixels;
  const span target_pixels{first_x, min(first_x + job.tile_pixels, Way::targets(job.columns))};
  const span source_pixels = job.runs == slab_runs::row_of_tile
                                 ? Way::source_of(job.columns, target_pixels)
                                 : span{0, Way::sources(job.columns)};
  slab_turns turn{block.quotient, job.tiles.divide(static_cast<int>(gridDim.x)).quotient};

  if (threadIdx.x < slab_stages) {
    slab_stage& stage = stage_at(static_cast<int>(threadIdx.x));
    stage.fetched.initialise(warp_size);
    stage.resampled.initialise(static_cast<int>(blockDim.x) - warp_size);
    publish_to_tma();
  }
  __syncthreads();
  if (warp_in_block() == 0) return copy_slabs<Way>(job, turn, source_pixels, target_pixels);

  const Way way(job, source_pixels, target_pixels);
#pragma unroll 1
  for (; turn.slab < job.slabs; turn.advance()) {
    slab_stage& stage = stage_at(turn.stage);
    stage.fetched.wait(turn.parity);
    // So the compiler knows that the lanes agree, and keeps the value in a uniform register.
    const auto uniform = [](auto value) {
      return static_cast<decltype(value)>(__shfl_sync(~0U, static_cast<unsigned>(value), 0));
    };
    way.resample(job.rows, {uniform(stage.source_rows.first), uniform(stage.source_rows.end)},
                 {uniform(stage.source_bytes), job.source.row_pitch * unsigned{sizeof(T)}},
                 {uniform(stage.target_rows.first), uniform(stage.target_rows.end)},
                 {uniform(stage.target_bytes), job.target.row_pitch * unsigned{sizeof(T)}});
    publish_to_tma();
    stage.resampled.arrive();
  }
#else
  trap();
#endif
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
