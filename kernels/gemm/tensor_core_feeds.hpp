// Two ways to bring an operand's tile into shared memory, laid out as it is in global memory.
// `start` sets a tile on its way, `carry_on` comes with each part of the multiplication that hides
// the wait, and `finish` follows it.
#pragma once

#include "kernels/gemm/ptx.hpp"
#include "kernels/gemm/tile_walk.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Doubles multiply slowly enough to come one at a time, which suits any alignment.
template <class T>
constexpr int chunk_width = sizeof(T) == 2 ? 8 : 1;

/// Lines are padded, so that those which a warp reads together cover all the banks.
template <class T, int Extent, int Depth>
struct alignas(32) padded_tile {
  static constexpr int padding = sizeof(T) == 2 ? 8 : 4;
  static constexpr int k_pitch = Depth + padding;  ///< When lines run along k.
  static constexpr int extent_pitch = Extent + padding;
  static constexpr int size = Extent > Depth ? Extent* k_pitch : Depth* extent_pitch;

  T elements[size];

  __device__ static constexpr int pitch(bool along_k) { return along_k ? k_pitch : extent_pitch; }

  template <class Walk>
  __device__ T* place_for(const Walk& walk, int pass) {
    const int step = pitch(walk.k_contiguous());
    return elements + (walk.line() * step + walk.column()) +
           pass * Walk::lines_per_pass(walk.k_contiguous()) * step;
  }

  template <bool KContiguous>
  __device__ const T* at(int along, int k) const {
    return elements + (KContiguous ? along * k_pitch + k : k * extent_pitch + along);
  }
};

#if LAUNCHFIT_HAS_ASYNC_COPIES
/// For aligned chunks, from sm_80 on. The data never passes through a register.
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
    __device__ of(const operand<T>& from, std::int64_t origin, unsigned matrix)
        : walk_(from, origin, matrix) {}

    __device__ void start(padded_tile<T, Extent, Depth>& to, std::int64_t depth_left) {
      from_ = walk_.chunk(0);
      to_ = to.place_for(walk_, 0);
      bytes_ = element_bytes * walk_.inside(0, depth_left);
      lines_left_ = walk_.lines_inside(depth_left) - walk_.line();
      copied_by_hand_ = INT32_MAX;
      if (bytes_ % chunk_bytes != 0 && !walk::may_overrun(depth_left)) copy_last_by_hand(to);
      walk_.advance();
    }

    /// Copies take long to issue, so they are spread among the multiplications.
    template <int Parts>
    __device__ void carry_on() {
      static_assert(walk::passes % Parts == 0, "each part must have whole passes");
#pragma unroll
      for (int pass = 0; pass < walk::passes / Parts; ++pass) {
        if (chunk_width<T> == 1 || lines_left_ != copied_by_hand_)
          copy_async<chunk_bytes>(to_, from_, lines_left_ > 0 ? bytes_ : 0);
        from_ += walk_.pass_step();
        to_ += lines_per_pass() * padded_tile<T, Extent, Depth>::pitch(walk_.k_contiguous());
        lines_left_ -= lines_per_pass();
      }
    }

    __device__ void finish(padded_tile<T, Extent, Depth>& /*to*/) {}

   private:
    using walk = tile_walk<T, Extent, Depth, chunk_width<T>, Threads>;
    static constexpr int element_bytes = sizeof(T);
    static constexpr int chunk_bytes = element_bytes * chunk_width<T>;

    __device__ int lines_per_pass() const { return walk::lines_per_pass(walk_.k_contiguous()); }

    /// compute-sanitizer takes a partial copy for a whole one, which may pass the matrix's end.
    __device__ void copy_last_by_hand(padded_tile<T, Extent, Depth>& to) {
      const int pass = (lines_left_ - 1) / lines_per_pass();
      *reinterpret_cast<bits_of<chunk_bytes>*>(to.place_for(walk_, pass)) =
          load_elements<chunk_width<T>>(from_ + pass * walk_.pass_step(), bytes_ / element_bytes);
      copied_by_hand_ = lines_left_ - pass * lines_per_pass();
    }

    walk walk_;
    const T* from_ = nullptr;
    T* to_ = nullptr;
    int bytes_ = 0;
    int lines_left_ = 0;
    int copied_by_hand_ = 0;  ///< The `lines_left_` at that chunk.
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

/// For 16-bit elements at any alignment, from sm_70 on. A chunk that is not aligned is cut out of
/// the two aligned ones that hold it: two loads, where reading its elements takes eight. Only at a
/// matrix's two ends are they read one by one.
struct shifting_feed {
  static constexpr int sm = 70;

  __device__ static void commit() {}
  template <int Pending>
  __device__ static void wait() {}

  template <class T, int Extent, int Depth, int Threads>
  class of {
   public:
    __device__ of(const operand<T>& from, std::int64_t origin, unsigned matrix)
        : walk_(from, origin, matrix), first_(from.data + matrix * from.stride) {}

    __device__ void start(padded_tile<T, Extent, Depth>& /*to*/, std::int64_t depth_left) {
      if (depth_left <= 0) return;
      skip_ = static_cast<int>(reinterpret_cast<std::uintptr_t>(walk_.chunk(0)) % 16 / sizeof(T));
      if (walk_.is_whole(depth_left) ||
          (walk::may_overrun(depth_left) && walk_.chunk(0) - skip_ >= first_)) {
#pragma unroll
        for (int pass = 0; pass < walk::passes; ++pass) {
          const auto* const aligned =
              reinterpret_cast<const uint4*>(opaque(walk_.chunk(pass)) - skip_);
          if (walk_.reaches(pass)) low_[pass] = __ldg(aligned);
          if (walk_.reaches(pass) && skip_ != 0) high_[pass] = __ldg(aligned + 1);
        }
      } else {
        skip_ = 0;
#pragma unroll
        for (int pass = 0; pass < walk::passes; ++pass) {
          low_[pass] = load_elements<chunk_width<T>>(opaque(walk_.chunk(pass)),
                                                     walk_.inside(pass, depth_left));
          high_[pass] = {};  // Frees its registers for the elements.
        }
      }
      walk_.advance();
    }

    template <int Parts>
    __device__ void carry_on() {}

    __device__ void finish(padded_tile<T, Extent, Depth>& to) {
      if (!walk_.aligned()) {
#pragma unroll
        for (int pass = 0; pass < walk::passes; ++pass)
          low_[pass] = shifted(low_[pass], high_[pass], skip_);
      }
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass)
        *reinterpret_cast<uint4*>(to.place_for(walk_, pass)) = low_[pass];
    }

   private:
    using walk = tile_walk<T, Extent, Depth, chunk_width<T>, Threads>;
    static_assert(Threads % Extent == 0 && Threads % Depth == 0,
                  "passes must be multiples of 8 lines, for a thread's chunks to share one skip");

    walk walk_;
    const T* first_;
    int skip_ = 0;
    uint4 low_[walk::passes] = {};
    uint4 high_[walk::passes] = {};
  };
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
