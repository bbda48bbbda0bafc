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

#include "kernels/common/chunks.hpp"
#include "kernels/common/warps.hpp"
#include "kernels/gemm/block_share.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T, int Extent, int Depth, int Width, int Threads>
class tile_walk {
 public:
  static constexpr int passes = Extent * Depth / (Width * Threads);
  static_assert(passes > 0 && Threads * Width % Extent == 0 && Threads * Width % Depth == 0,
                "a pass must be whole lines");

  __device__ tile_walk(const operand<T>& from, const walk_start& start)
      : from_(from),
        next_(from.at(start.matrix, start.along, start.k) + line() * from.ld + column()),
        pass_step_(from.ld * lines_per_pass(from.k_contiguous)),
        extent_left_(at_most(Extent, from.extent - start.along)) {}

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

  __device__ std::int64_t line_step() const { return from_.ld; }
  __device__ std::int64_t pass_step() const { return pass_step_; }

  __device__ bool is_inside_extent() const { return extent_left_ == Extent; }

  /// Whether every chunk that `reaches` may be read in full. One that hangs over the extent runs on
  /// into the lines that follow, so there must be enough of those.
  __device__ bool may_read_chunks(int depth_left) const {
    return depth_left >= (k_contiguous() || extent_left_ % Width == 0 ? Depth : Depth + Width);
  }

  /// Whether so much of k follows this tile that a read of two chunks stays within the matrix's
  /// memory, from wherever in the tile it starts.
  __device__ static bool may_overrun(int depth_left) { return depth_left >= Depth + 2 * Width; }

  /// Whether the chunk starts within the extent.
  __device__ bool reaches(int pass) const {
    return (k_contiguous() ? line(pass) : column()) < extent_left_;
  }

  /// Those that do are the first so many.
  __device__ int passes_reaching() const {
    if (!k_contiguous()) return reaches(0) ? passes : 0;
    return (extent_left_ - line() + lines_per_pass(true) - 1) / lines_per_pass(true);
  }

  /// The tile's lines that are inside the matrix.
  __device__ int lines_inside(int depth_left) const {
    return k_contiguous() ? extent_left_ : at_most(Depth, depth_left);
  }

  /// The chunk's leading elements that are inside the matrix.
  __device__ int inside(int pass, int depth_left) const {
    const int columns = (k_contiguous() ? at_most(Depth, depth_left) : extent_left_) - column();
    return line(pass) < lines_inside(depth_left) ? max(0, min(Width, columns)) : 0;
  }

  __device__ void move_by(int lines, int elements) { next_ += lines * from_.ld + elements; }
  __device__ void advance() { next_ += k_contiguous() ? Depth : passes * pass_step_; }

 private:
  const operand<T>& from_;
  const T* next_;
  std::int64_t pass_step_;
  int extent_left_;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
