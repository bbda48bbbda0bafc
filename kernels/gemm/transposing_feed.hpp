// One operand's way from memory, through registers, to a stage that is stored by k.
#pragma once

#include "kernels/common/shared_copies.hpp"
#include "kernels/gemm/tile_walk.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Lines along k are read in chunks and transposed as they are stored. If they are not aligned, and
/// so come an element at a time anyway, a thread instead reads one k from each of several lines.
/// A warp's load then touches far fewer cache lines, and the elements arrive already transposed.
template <class T, class Tile, int Extent>
class transposing_feed {
 public:
  static constexpr int run = pack_width<real_of<T>>;

  /// The padding and the gaps spread both kinds of store over the banks.
  static constexpr int pitch = Extent + run;
  static constexpr int gap = Tile::depth > 16 ? run : 2 * run;
  using stage = real_of<T>[Tile::depth * pitch + Tile::depth / 8 * gap];

  /// Where step k starts.
  __device__ static constexpr int place_of(int k) { return k * pitch + k / 8 * gap; }

  __device__ transposing_feed(const operand<T>& from, const walk_start& start)
      : walk_(from, start) {
    if (reads_across()) {
      walk_.move_by(first_line_across() - walk_.line(), k_across() - walk_.column());
      place_ = place_of(k_across()) + first_line_across();
    } else {
      place_ = from.k_contiguous ? place_of(walk_.column()) + walk_.line()
                                 : place_of(walk_.line()) + walk_.column();
    }
  }

  __device__ bool is_inside_extent() const { return walk_.is_inside_extent(); }

  /// For a tile that is wholly inside the matrix. The caller knows whether that is aligned.
  template <bool Aligned>
  __device__ void fetch_whole() {
#pragma unroll
    for (int pass = 0; pass < walk::passes; ++pass) {
      chunks_[pass] = Aligned ? load_chunk<run>(walk_.chunk(pass), true)
                              : load_elements<run>(walk_.chunk(pass), run, element_step());
    }
    walk_.advance();
  }

  /// For any tile. Past the end of k it reads nothing, and holds zeros.
  __device__ void fetch(int depth_left) {
    if (!walk_.aligned() || !walk_.may_read_chunks(depth_left)) {
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass)
        chunks_[pass] =
            load_elements<run>(walk_.chunk(pass), inside(pass, depth_left), element_step());
    } else {
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass) {
        if (walk_.reaches(pass)) chunks_[pass] = load_chunk<run>(walk_.chunk(pass), true);
      }
    }
    walk_.advance();
  }

  __device__ void stash(stage& to) const { stash(to, walk_.aligned(), walk_.k_contiguous()); }

  __device__ void stash(stage& to, bool aligned, bool k_contiguous) const {
    real_of<T>* const first = to + place_;
    if (k_contiguous && aligned) {
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass) {
        const pack<T, run> loaded = pack<T, run>::widened(chunks_[pass]);
#pragma unroll
        for (int i = 0; i < run; ++i)
          first[i * pitch + pass * walk::lines_per_pass(true)] = loaded.values[i];
      }
    } else {
#pragma unroll
      for (int pass = 0; pass < walk::passes; ++pass) {
        const int apart = k_contiguous ? pass * walk::lines_per_pass(true)
                                       : place_of(pass * walk::lines_per_pass(false));
        uint4 bits;
        memcpy(&bits, pack<T, run>::widened(chunks_[pass]).values, sizeof bits);
        store_shared(first + apart, bits);
      }
    }
  }

 private:
  using walk = tile_walk<T, Extent, Tile::depth, run, Tile::threads>;

  __device__ bool reads_across() const { return walk_.k_contiguous() && !walk_.aligned(); }
  __device__ std::int64_t element_step() const { return reads_across() ? walk_.line_step() : 1; }
  __device__ static int k_across() { return static_cast<int>(threadIdx.x % Tile::depth); }
  __device__ static int first_line_across() {
    return static_cast<int>(threadIdx.x / Tile::depth) * run;
  }

  __device__ int inside(int pass, int depth_left) const {
    if (!reads_across()) return walk_.inside(pass, depth_left);
    const int lines = k_across() < depth_left ? walk_.lines_inside(depth_left) : 0;
    return lines - first_line_across() - pass * walk::lines_per_pass(true);
  }

  walk walk_;
  int place_;
  bits_of<sizeof(T) * run> chunks_[walk::passes] = {};
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
