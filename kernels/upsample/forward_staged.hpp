// Bilinear resampling, forward, for dense rows that are short and not aligned. Stored one at a
// time, they would fill few of a memory transaction's bytes. But each plane's part of a strip is
// one run of memory, so a warp gathers its planes' runs in shared memory, and stores them in
// aligned chunks.
#pragma once

#include "kernels/common/run_parts.hpp"
#include "kernels/upsample/forward.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int staged_packs = 4;
constexpr int max_staged_row = staged_packs * warp_size;

/// A tile is `planes_per_tile` whole rows of the line.
template <class T>
struct staged_forward_job {
  tiled_job<T> tiled;
  divider row_length;
  int planes_per_tile;
  int plane_pitch;  ///< In shared memory: whole chunks, with one to spare.
};

template <class T>
struct staging_writer {
  T* target;
  bool is_used;

  __device__ void store_and_step(const tiled_job<T>& job, const pack<T, 1>& value) {
    if (is_used) value.store(target);
    target = job.target.down(target, 1);
  }
};

/// It needs `planes_per_tile` times `plane_pitch` elements of shared memory per warp.
template <class T>
__global__ void __launch_bounds__(128, resident_blocks<T>)
    upsample_forward_staged(const staged_forward_job<T> job) {
  const tiled_job<T>& tiled = job.tiled;
  const warp_strip strip = tiled.strip(warp_in_grid());
  if (strip.first_row >= strip.end_row) return;
  const int length = job.row_length.divisor();
  const int first = strip.tile * job.planes_per_tile * length;
  const int places = min(job.planes_per_tile * length, tiled.target_line.length - first);
  T* const staged = &shared_memory<T>() + warp_in_block() * job.planes_per_tile * job.plane_pitch;

  // A run lies in shared memory at the alignment that it has in the target.
  const auto run_at = [&](const column& at) {
    return tiled.target.down(tiled.target.at(at.n, at.c, at.x), strip.first_row);
  };
  const auto stage_for = [&](int plane, const T* run) {
    const auto offset = static_cast<int>(reinterpret_cast<std::uintptr_t>(run) % 16 / sizeof(T));
    return staged + plane * job.plane_pitch + offset;
  };

  gathering_reader<T, 1> readers[staged_packs];
  const T* sources[staged_packs];
  staging_writer<T> writers[staged_packs];
#pragma unroll
  for (int k = 0; k < staged_packs; ++k) {
    const bool is_used = k * warp_size + lane() < places;
    const int place = is_used ? k * warp_size + lane() : 0;
    const divider::division row = job.row_length.divide(place);
    const column at = tiled.target_line.locate(first + place);
    sources[k] = readers[k].aim(tiled, at);
    writers[k] = {stage_for(row.quotient, run_at(at) - row.remainder) + row.remainder, is_used};
  }
  blend_down<T, 1>(tiled, strip, readers, sources, writers);
  __syncwarp();

#pragma unroll 1
  for (int plane = 0; plane * length < places; ++plane) {
    T* const to = run_at(tiled.target_line.locate(first + plane * length));
    const T* const from = stage_for(plane, to);
    const run_parts<T> parts(to, (strip.end_row - strip.first_row) * length);
#pragma unroll 2
    for (int i = lane(); i < parts.chunks; i += warp_size)
      reinterpret_cast<uint4*>(to + parts.head)[i] =
          reinterpret_cast<const uint4*>(from + parts.head)[i];
    const int loose = parts.place_of_loose(lane());
    if (lane() < parts.loose) to[loose] = from[loose];
  }
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
