// Two ways to bring a 16-bit operand's tile into shared memory, laid out as it is in global memory.
// `start` sets a tile on its way, and `finish` follows the multiplication that hides the wait.
#pragma once

#include "kernels/gemm/ptx.hpp"
#include "kernels/gemm/tile_walk.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int chunk_width = 8;

/// Lines are padded by a chunk, so that eight of them cover all the banks.
template <class T, int Extent, int Depth>
struct alignas(32) padded_tile {
  static constexpr int k_pitch = Depth + chunk_width;  ///< When lines run along k.
  static constexpr int extent_pitch = Extent + chunk_width;
  static constexpr int size = Extent > Depth ? Extent* k_pitch : Depth* extent_pitch;

  T elements[size];

  template <class Walk>
  __device__ T* place_for(const Walk& walk, int pass) {
    return elements + walk.line(pass) * (walk.k_contiguous() ? k_pitch : extent_pitch) +
           walk.column();
  }
};

#if LAUNCHFIT_HAS_ASYNC_COPIES
/// For aligned lines, from sm_80 on. The data never passes through a register.
struct async_feed {
  static constexpr int sm = 80;

  __device__ static void commit() { commit_copies(); }
  template <int Pending>
  __device__ static void wait() {
    wait_for_copies<Pending>();
  }

  template <class T, int Extent, int Depth, int Threads>
  class of {
   public:
    __device__ of(const operand<T>& from, std::int64_t /*k*/, std::int64_t origin, unsigned matrix)
        : walk_(from, origin, matrix) {}

    __device__ void start(padded_tile<T, Extent, Depth>& to, std::int64_t depth_left) {
#pragma unroll
      for (int pass = 0; pass < walk_.passes; ++pass)
        copy_async(to.place_for(walk_, pass), walk_.chunk(pass),
                   2 * walk_.inside(pass, depth_left));
      walk_.advance();
    }

    __device__ void finish(padded_tile<T, Extent, Depth>& /*to*/, std::int64_t /*depth_left*/) {}

   private:
    tile_walk<T, Extent, Depth, chunk_width, Threads> walk_;
  };
};
#endif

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

/// The first `count` 16-bit elements, and then zeros.
__device__ inline uint4 truncated(const uint4& chunk, int count) {
  const auto keep = [count](int word) {
    return count > 2 * word + 1 ? ~0U : count > 2 * word ? 0xFFFFU : 0U;
  };
  return {chunk.x & keep(0), chunk.y & keep(1), chunk.z & keep(2), chunk.w & keep(3)};
}

/// For any alignment, from sm_70 on. A chunk that is not aligned is cut out of the two aligned ones
/// that hold it: two loads, where reading its elements would take eight.
struct shifting_feed {
  static constexpr int sm = 70;

  __device__ static void commit() {}
  template <int Pending>
  __device__ static void wait() {}

  template <class T, int Extent, int Depth, int Threads>
  class of {
   public:
    __device__ of(const operand<T>& from, std::int64_t k, std::int64_t origin, unsigned matrix)
        : walk_(from, origin, matrix),
          first_(from.data + matrix * from.stride),
          end_(first_ + (from.k_contiguous ? (from.extent - 1) * from.ld + k
                                           : (k - 1) * from.ld + from.extent)) {}

    __device__ void start(padded_tile<T, Extent, Depth>& /*to*/, std::int64_t depth_left) {
      if (walk_.is_whole(depth_left)) {
#pragma unroll
        for (int pass = 0; pass < walk::passes; ++pass)
          low_[pass] = __ldg(reinterpret_cast<const uint4*>(walk_.chunk(pass)));
      } else {
#pragma unroll
        for (int pass = 0; pass < walk::passes; ++pass) {
          const int inside = walk_.inside(pass, depth_left);
          const T* const aligned = walk_.chunk(pass) - skip_;
          if (inside > 0) low_[pass] = load_clipped(aligned);
          if (skip_ + inside > chunk_width) high_[pass] = load_clipped(aligned + chunk_width);
        }
      }
      walk_.advance();
    }

    __device__ void finish(padded_tile<T, Extent, Depth>& to, std::int64_t depth_left) {
      if (!walk_.is_whole(depth_left)) {
#pragma unroll
        for (int pass = 0; pass < walk::passes; ++pass) {
          low_[pass] = shifted(low_[pass], high_[pass], skip_);
          // What lies past the extent reaches only sums that are never written.
          if (depth_left < Depth)
            low_[pass] = truncated(low_[pass], walk_.inside(pass, depth_left));
        }
      }
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass)
        *reinterpret_cast<uint4*>(to.place_for(walk_, pass)) = low_[pass];
    }

   private:
    using walk = tile_walk<T, Extent, Depth, chunk_width, Threads>;
    static_assert(Threads % Extent == 0 && Threads % Depth == 0,
                  "passes must be multiples of 8 lines, for a thread's chunks to share one skip");

    /// Never reads before the matrix's first element, or after its last.
    __device__ uint4 load_clipped(const T* aligned) const {
      if (aligned >= first_ && aligned + chunk_width <= end_)
        return __ldg(reinterpret_cast<const uint4*>(aligned));
      return load_between<chunk_width>(aligned,
                                       aligned < first_ ? static_cast<int>(first_ - aligned) : 0,
                                       at_most(chunk_width, end_ - aligned));
    }

    walk walk_;
    const T* first_;
    const T* end_;
    int skip_ = static_cast<int>(reinterpret_cast<std::uintptr_t>(walk_.chunk(0)) % 16 / 2);
    uint4 low_[walk::passes] = {};
    uint4 high_[walk::passes] = {};
  };
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
