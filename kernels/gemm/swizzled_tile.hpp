// One operand's tile in shared memory, for mma.sync: how it is laid out, filled and read.
//
// Its lines are those of global memory, without padding. The lines that a warp reads together would
// then share their banks, so each line's 16-byte chunks are permuted by an XOR:
//
//     line 0   | 0 1 2 3 4 5 6 7 |
//     line 1   | 1 0 3 2 5 4 7 6 |
//     line 2   | 2 3 0 1 6 7 4 5 |
#pragma once

#include "kernels/gemm/mma.hpp"
#include "kernels/gemm/tile_walk.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The steps of k that one `multiply_squares` takes.
template <class T>
constexpr int mma_depth = sizeof(T) == 2 ? 16 : 4;

/// A lane's words of the squares that cover 16 of the extent, at that depth.
template <class T>
using mma_fragment = std::conditional_t<sizeof(T) == 2, unsigned[4], double[2]>;

/// Places are in bytes from the tile's start.
template <class T, int Extent, int Depth, bool KContiguous>
struct swizzled_layout {
  static constexpr int element_bytes = sizeof(T);
  static constexpr int line_bytes = (KContiguous ? Depth : Extent) * element_bytes;
  static_assert(line_bytes >= (sizeof(T) == 2 ? 32 : 128), "a line is too short to swizzle");

  /// A warp reads a chunk from each of 8 lines of 16-bit elements at once, or two from 4 of
  /// doubles.
  __device__ static int mask_of(int line) {
    constexpr int span = line_bytes < 128 ? line_bytes : 128;
    return sizeof(T) == 2 ? line / (128 / span) % (span / 16) * 16 : line % 4 * 32;
  }

  __device__ static int place_in_line(int line, int element) {
    return line * line_bytes + (element * element_bytes ^ mask_of(line));
  }

  __device__ static int place_of(int along, int k) {
    return KContiguous ? place_in_line(along, k) : place_in_line(k, along);
  }

  /// The place that is so much further on. The steps must share no bit with the coordinates of
  /// `place`, so that XOR can add them.
  __device__ static int moved_in_lines(int place, int lines, int elements) {
    const int bytes = elements * element_bytes;
    return (place ^ mask_of(lines) ^ bytes % 128) + bytes / 128 * 128 + lines * line_bytes;
  }

  __device__ static int moved(int place, int along, int k) {
    return KContiguous ? moved_in_lines(place, along, k) : moved_in_lines(place, k, along);
  }
};

/// Fills tiles by asynchronous copies, so the data never passes through a register. Lines must be
/// aligned, unless they are doubles and it `TakesAny`: those can come one at a time.
template <class T, int Extent, int Depth, bool KContiguous, int Threads, bool TakesAny>
class async_feed {
 public:
  __device__ async_feed(const operand<T>& from, const walk_start& start)
      : walk_(from, start),
        place_(layout::place_in_line(walk_.line(), walk_.column())),
        passes_reaching_(walk_.passes_reaching()) {}

  /// Begins the next tile. At the end of k, that is all: the tile is filled chunk by chunk.
  __device__ void begin(unsigned char* tile, int depth_left) {
    tile_ = tile;
    from_ = walk_.chunk(0);
    const bool is_plain = walk_.may_read_chunks(depth_left);
    passes_wanted_ = is_plain ? passes_reaching_ : 0;
    if (!is_plain && depth_left > 0) fill_last(depth_left);
    walk_.advance();
  }

  /// Copies take long to issue, so they come in parts, spread among the multiplications.
  __device__ void copy_part(int part, int parts) {
#pragma unroll
    for (int pass = 0; pass < walk::passes; ++pass) {
      if (pass * parts / walk::passes != part) continue;
      copy_async<chunk_bytes>(place_for(pass), from_, pass < passes_wanted_);
      from_ += walk_.pass_step();
    }
  }

 private:
  static_assert(!TakesAny || sizeof(T) == 8, "an asynchronous copy takes at least 4 bytes");
  static constexpr int width = TakesAny ? 1 : pack_width<T>;
  static constexpr int chunk_bytes = width * sizeof(T);
  using walk = tile_walk<T, Extent, Depth, width, Threads>;
  using layout = swizzled_layout<T, Extent, Depth, KContiguous>;

  __device__ unsigned char* place_for(int pass) const {
    return tile_ + layout::moved_in_lines(place_, pass * walk::lines_per_pass(KContiguous), 0);
  }

  __device__ void fill_last(int depth_left) const {
#pragma unroll 1
    for (int pass = 0; pass < walk::passes; ++pass) {
      unsigned char* const to = place_for(pass);
      const T* const from = from_ + pass * walk_.pass_step();
      const int inside = walk_.inside(pass, depth_left);
      copy_async<chunk_bytes>(to, from, inside == width);
      if (inside < width)
        *reinterpret_cast<bits_of<chunk_bytes>*>(to) = load_elements<width>(from, inside);
    }
  }

  walk walk_;
  int place_;
  int passes_reaching_;
  int passes_wanted_ = 0;
  const T* from_ = nullptr;
  unsigned char* tile_ = nullptr;
};

/// Reads a warp's fragments: A's squares go along the extent first, and B's along k, which is how
/// `multiply_squares` takes them.
template <class T, int Extent, int Depth, bool KContiguous, bool IsA>
class fragment_reader {
 public:
  /// The warp's share starts at `along` and `k`.
  __device__ fragment_reader(int along, int k) {
    if (sizeof(T) == 2) {
      const int near = lane() / 8 % 2 * 8;
      const int far = lane() / 16 * 8;
      place_ = layout::place_of(along + (IsA ? near : far) + (KContiguous ? lane() % 8 : 0),
                                k + (IsA ? far : near) + (KContiguous ? 0 : lane() % 8));
    } else {
      place_ = layout::place_of(along + lane() / 4, k + lane() % 4);
    }
  }

  __device__ void read(unsigned (&words)[4], const unsigned char* tile, int along, int k) const {
    load_squares<!KContiguous>(words, tile + layout::moved(place_, along, k));
  }

  __device__ void read(double (&words)[2], const unsigned char* tile, int along, int k) const {
    words[0] = *reinterpret_cast<const double*>(tile + layout::moved(place_, along, k));
    words[1] = *reinterpret_cast<const double*>(tile + layout::moved(place_, along + 8, k));
  }

 private:
  using layout = swizzled_layout<T, Extent, Depth, KContiguous>;

  int place_;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
