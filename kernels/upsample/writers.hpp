// How a thread of the forward kernel finds its columns, and stores them row after row.
#pragma once

#include "kernels/common/ptx.hpp"
#include "kernels/upsample/tiling.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// For packs that are aligned in every row, as single elements always are.
template <class T, int Width>
class aligned_writer {
 public:
  /// Returns the first of this thread's columns.
  __device__ column aim(const tiled_job<T>& job, int tile, int row) {
    const int place = (tile * warp_size + lane()) * Width;
    on_line_ = place < job.target_line.length;
    const column at = job.target_line.locate(on_line_ ? place : 0);
    target_ = job.target.down(job.target.at(at.n, at.c, at.x), row);
    return at;
  }

  __device__ void store_and_step(const tiled_job<T>& job, const pack<T, Width>& values) {
    if (on_line_) values.store(target_);
    target_ = job.target.down(target_, 1);
  }

 private:
  T* target_;
  bool on_line_;
};

/// The last `bytes` of the previous lane's `own`, then the start of this lane's. `bytes` is
/// under 16.
__device__ inline uint4 shifted_up(uint4 own, unsigned bytes) {
  unsigned words[8] = {0, 0, 0, 0, own.x, own.y, own.z, own.w};
#pragma unroll
  for (int i = 0; i < 4; ++i) words[i] = __shfl_up_sync(~0U, words[i + 4], 1);
  // Registers cannot be indexed, so the shift goes in steps: 8 bytes, 4 bytes, and the rest.
#pragma unroll
  for (int i = 7; i >= 2; --i) words[i] = (bytes & 8U) != 0 ? words[i - 2] : words[i];
#pragma unroll
  for (int i = 7; i >= 3; --i) words[i] = (bytes & 4U) != 0 ? words[i - 1] : words[i];
#pragma unroll
  for (int i = 7; i >= 4; --i) words[i] = __funnelshift_l(words[i - 1], words[i], bytes % 4 * 8);
  return {words[4], words[5], words[6], words[7]};
}

/// Lane 0 of a shifting_writer only supplies lane 1.
constexpr int storing_lanes = warp_size - 1;

/// For rows that start anywhere, as those of 513 elements do. Storing them an element at a time
/// fills few of a memory transaction's bytes, so each lane borrows from the one before it and
/// stores an aligned pack. Only a row's two ends go out in pieces.
///
///     computed      |a a a a|b b b b|c c c .|. . . .|
///     stored    |. . a a|a a b b|b b c c|c . . .|
template <class T, int Width>
class shifting_writer {
 public:
  __device__ column aim(const tiled_job<T>& job, int tile, int row) {
    const int length = job.target_line.row_length();
    const int index = tile * storing_lanes + lane() - 1;
    const divider::division packs = job.packs_per_row.divide(max(index, 0));
    const int row_start = packs.quotient * length;
    const int first = packs.remainder * Width;
    const bool on_line = row_start < job.target_line.length;
    const int in_row = min(first, length - 1);
    const column at = job.target_line.locate(on_line ? row_start + in_row : 0);
    target_ = job.target.down(job.target.at(at.n, at.c, at.x), row) + (first - in_row);
    first_ = on_line && lane() != 0 ? first : length + Width;
    return at;
  }

  /// The whole warp must call it.
  __device__ void store_and_step(const tiled_job<T>& job, const pack<T, Width>& values) {
    const auto shift =
        static_cast<int>(reinterpret_cast<std::uintptr_t>(target_) / sizeof(T) % Width);
    const uint4 bits = shifted_up(values.rounded(), static_cast<unsigned>(shift * sizeof(T)));
    T* const aligned = target_ - shift;
    const int first = first_ - shift;
    const int length = job.target_line.row_length();
    if (first >= 0 && first + Width <= length) {
      // Streaming is faster for 16-bit rows, and slower for float's.
      if (sizeof(T) == 2) {
        store_streaming(aligned, bits);
      } else {
        *reinterpret_cast<uint4*>(aligned) = bits;
      }
    } else if (first < length) {
      T elements[Width];
      memcpy(static_cast<void*>(elements), &bits, sizeof bits);
      const unsigned inside = (~0U << max(-first, 0)) & ~(~0U << min(length - first, +Width));
#pragma unroll
      for (int i = 0; i < Width; ++i) {
        if ((inside >> i & 1U) != 0) aligned[i] = elements[i];
      }
    }
    target_ = job.target.down(target_, 1);
  }

 private:
  T* target_;
  int first_;  ///< Within the row, or past its end for a lane that stores nothing.
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
