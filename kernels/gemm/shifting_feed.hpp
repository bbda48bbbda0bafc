// Brings a tile of 16-bit elements at any alignment into shared memory, laid out as it is in global
// memory. A chunk that is not aligned is cut out of the two aligned ones that hold it: two loads,
// where reading its elements takes eight. Only at a matrix's two ends are they read one by one.
#pragma once

#include "kernels/common/ptx.hpp"
#include "kernels/gemm/tile_walk.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Lines are padded, so that those which a warp reads together cover all the banks.
template <class T, int Extent, int Depth>
struct alignas(32) padded_tile {
  static constexpr int k_pitch = Depth + 8;  ///< When lines run along k.
  static constexpr int extent_pitch = Extent + 8;
  static constexpr int size = Extent > Depth ? Extent* k_pitch : Depth* extent_pitch;

  T elements[size];

  __device__ static constexpr int pitch(bool along_k) { return along_k ? k_pitch : extent_pitch; }

  template <bool KContiguous>
  __device__ const T* at(int along, int k) const {
    return elements + (KContiguous ? along * k_pitch + k : k * extent_pitch + along);
  }
};

/// The eight 16-bit elements that start `skip` elements into the sixteen of `low` and `high`.
__device__ inline uint4 shifted(const uint4& low, const uint4& high, int skip) {
  unsigned words[8] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
  for (int i = 0; i < 6; ++i) words[i] = (skip & 4) != 0 ? words[i + 2] : words[i];
#pragma unroll
  for (int i = 0; i < 5; ++i) words[i] = (skip & 2) != 0 ? words[i + 1] : words[i];
#pragma unroll
  for (int i = 0; i < 4; ++i)
    words[i] = __funnelshift_r(words[i], words[i + 1], (skip & 1) != 0 ? 16 : 0);
  return {words[0], words[1], words[2], words[3]};
}

template <class T, int Extent, int Depth, int Threads>
class shifting_feed {
 public:
  using stage = padded_tile<T, Extent, Depth>;

  __device__ shifting_feed(const operand<T>& from, const walk_start& start)
      : walk_(from, start), first_(from.data + start.matrix * from.stride) {}

  /// Sets the next tile on its way to registers.
  __device__ void fetch(int depth_left) {
    if (depth_left <= 0) return;
    skip_ = offset_in_chunk(walk_.chunk(0));
    if ((walk_.aligned() && walk_.may_read_chunks(depth_left)) ||
        (walk::may_overrun(depth_left) && walk_.chunk(0) - skip_ >= first_)) {
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass) {
        const auto* const aligned =
            reinterpret_cast<const uint4*>(opaque(walk_.chunk(pass)) - skip_);
        if (walk_.reaches(pass)) low_[pass] = load_bits(aligned);
        if (walk_.reaches(pass) && skip_ != 0) high_[pass] = load_bits(aligned + 1);
      }
    } else {
      skip_ = 0;
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass) {
        low_[pass] = load_elements<8>(opaque(walk_.chunk(pass)), walk_.inside(pass, depth_left));
        high_[pass] = {};  // Frees its registers for the elements.
      }
    }
    walk_.advance();
  }

  __device__ void stash(stage& to) {
    if (!walk_.aligned()) {
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass)
        low_[pass] = shifted(low_[pass], high_[pass], skip_);
    }
    const int pitch = stage::pitch(walk_.k_contiguous());
    T* const first = to.elements + (walk_.line() * pitch + walk_.column());
#pragma unroll
    for (int pass = 0; pass < walk::passes; ++pass) {
      const int lines = pass * walk::lines_per_pass(walk_.k_contiguous());
      *reinterpret_cast<uint4*>(first + lines * pitch) = low_[pass];
    }
  }

 private:
  using walk = tile_walk<T, Extent, Depth, 8, Threads>;
  static_assert(Threads % Extent == 0 && Threads % Depth == 0,
                "passes must be multiples of 8 lines, for a thread's chunks to share one skip");

  walk walk_;
  const T* first_;
  int skip_ = 0;
  uint4 low_[walk::passes] = {};
  uint4 high_[walk::passes] = {};
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
