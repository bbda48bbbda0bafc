// How a block's threads share the reading of one operand, a tile at a time along k.
//
// A tile is a stack of lines as memory holds them, cut into chunks of `Width` elements.
// Neighbouring threads take neighbouring chunks, and a thread's own chunks lie below each other:
//
//            |  chunk   |  chunk   |  chunk   |  chunk   |
//   line 0   | thread 0 | thread 1 | thread 2 | thread 3 |  \ pass 0
//   line 1   | thread 4 | thread 5 | thread 6 | thread 7 |  /
//   line 2   | thread 0 | thread 1 | thread 2 | thread 3 |  \ pass 1
//   line 3   | thread 4 | thread 5 | thread 6 | thread 7 |  /
//
// What lies past the extent reaches only sums that are never written, so it may hold anything. What
// lies past the end of k must be zeros.
#pragma once

#include "kernels/common/elements.hpp"
#include "kernels/common/warps.hpp"
#include "kernels/gemm/job.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// `left`, or `most` if that is less.
__device__ inline int at_most(int most, std::int64_t left) {
  return left < most ? static_cast<int>(left) : most;
}

template <class T, int Extent, int Depth, int Width, int Threads>
class tile_walk {
 public:
  static constexpr int passes = Extent * Depth / (Width * Threads);
  static_assert(passes > 0 && Threads * Width % Extent == 0 && Threads * Width % Depth == 0,
                "a pass must be whole lines");

  __device__ tile_walk(const operand<T>& from, std::int64_t origin, unsigned matrix)
      : from_(from),
        pass_step_(from.ld * lines_per_pass(from.k_contiguous)),
        extent_left_(at_most(Extent, from.extent - origin)) {
    next_ = from.data + matrix * from.stride + line() * from.ld + column() +
            (k_contiguous() ? origin * from.ld : origin);
  }

  __device__ static constexpr int lines_per_pass(bool along_k) {
    return Threads * Width / (along_k ? Depth : Extent);
  }

  __device__ bool k_contiguous() const { return from_.k_contiguous; }
  __device__ bool aligned() const { return from_.aligned; }

  /// This thread's place in the tile.
  __device__ int line(int pass = 0) const {
    const unsigned element = threadIdx.x * Width;
    return static_cast<int>(k_contiguous() ? element / Depth : element / Extent) +
           pass * lines_per_pass(k_contiguous());
  }
  __device__ int column() const {
    const unsigned element = threadIdx.x * Width;
    return static_cast<int>(k_contiguous() ? element % Depth : element % Extent);
  }

  __device__ const T* chunk(int pass) const {
    const T* at = next_;
    for (int i = 0; i < pass; ++i) at += pass_step_;
    return at;
  }

  __device__ std::int64_t pass_step() const { return pass_step_; }

  /// Whether every chunk is aligned and inside the matrix, with `depth_left` of k to go.
  __device__ bool is_whole(std::int64_t depth_left) const {
    return aligned() && extent_left_ == Extent && depth_left >= Depth;
  }

  /// Whether so much of k follows this tile that a read of two chunks stays within the matrix's
  /// memory, from wherever in the tile it starts.
  __device__ static bool may_overrun(std::int64_t depth_left) {
    return depth_left >= Depth + 2 * Width;
  }

  /// Whether the chunk starts within the extent.
  __device__ bool reaches(int pass) const {
    return (k_contiguous() ? line(pass) : column()) < extent_left_;
  }

  /// The tile's lines that are inside the matrix.
  __device__ int lines_inside(std::int64_t depth_left) const {
    return k_contiguous() ? extent_left_ : at_most(Depth, depth_left);
  }

  /// The chunk's leading elements that are inside the matrix.
  __device__ int inside(int pass, std::int64_t depth_left) const {
    const int columns = (k_contiguous() ? at_most(Depth, depth_left) : extent_left_) - column();
    return line(pass) < lines_inside(depth_left) ? max(0, min(Width, columns)) : 0;
  }

  __device__ void advance() { next_ += k_contiguous() ? Depth : passes * pass_step_; }

 private:
  const operand<T>& from_;
  const T* next_;
  std::int64_t pass_step_;
  int extent_left_;
};

/// The first `count` of the `Width` elements at `from`, one at a time, with zeros for the rest.
template <int Width, class T>
__device__ bits_of<sizeof(T) * Width> load_elements(const T* from, int count) {
  bits_of<sizeof(T)> elements[Width];
#pragma unroll
  for (int i = 0; i < Width; ++i) {
    elements[i] = {};
    if (i < count) elements[i] = __ldg(reinterpret_cast<const bits_of<sizeof(T)>*>(from + i));
  }
  bits_of<sizeof(T) * Width> bits;
  memcpy(&bits, elements, sizeof bits);
  return bits;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
