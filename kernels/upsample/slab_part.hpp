// Moves a part of a dense tensor between global and shared memory, with sm_90's bulk copies.
#pragma once

#include "kernels/common/bulk_copies.hpp"
#include "kernels/common/run_parts.hpp"
#include "kernels/upsample/tiling.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct span {
  int first;
  int end;

  __device__ int size() const { return end - first; }
};

/// What each run of memory in a slab is.
enum class slab_runs { row_of_tile, rows_of_plane, all_planes };

/// A tensor, and how its part of a slab lies in shared memory. Each element has the same alignment
/// in both places. All counts are of elements.
template <class T>
struct slab_side {
  T* data;
  std::int64_t count;
  int rows;
  int row_length;
  int run_stride;  ///< In global memory. The pitches are in shared memory.
  int run_pitch;
  int row_pitch;
  int plane_pitch;
  int staged_at;  ///< In the first stage.
};

/// One tensor's part of a slab. A warp copies it, with a lane for each run.
template <class T>
class slab_part {
  using element = std::remove_const_t<T>;
  static constexpr int width = pack_width<element>;

 public:
  __device__ slab_part(const slab_side<T>& side, slab_runs kind, span planes, span rows,
                       span columns, int stage_at)
      : side_(side),
        place_(std::int64_t{planes.first * side.rows + rows.first} * side.row_length +
               columns.first),
        staged_(stage_at + side.staged_at + offset_in_chunk(side.data + place_)) {
    const bool by_rows = kind == slab_runs::row_of_tile;
    const bool is_one = kind == slab_runs::all_planes;
    runs_ = by_rows ? rows.size() : is_one ? 1 : planes.size();
    length_ =
        by_rows ? columns.size() : rows.size() * side.row_length * (is_one ? planes.size() : 1);
  }

  __device__ unsigned staged_bytes() const { return static_cast<unsigned>(staged_) * sizeof(T); }

  /// A run's first and last chunk also bring its neighbours, unless those are outside the tensor.
  __device__ void start_fetching(mbarrier& done) const {
    for_each_run([&](std::int64_t place, element* to) {
      T* const from = side_.data + place;
      int first = -offset_in_chunk(from);
      int end = length_ + run_parts<element>::to_alignment(from + length_);
      if (place + first < 0 || place + end > side_.count) {
        const run_parts<element> parts(from, length_);
#pragma unroll 1
        for (int i = 0; i < parts.loose; ++i)
          to[parts.place_of_loose(i)] = from[parts.place_of_loose(i)];
        first = parts.head;
        end = parts.place_of_chunk(parts.chunks);
      }
      if (first == end) return;
      const int bytes = (end - first) * static_cast<int>(sizeof(T));
      done.expect(bytes);
      load_bulk(to + first, from + first, bytes, done);
    });
  }

  /// The loose elements at a run's ends are stored at once.
  __device__ void start_flushing() const {
    for_each_run([&](std::int64_t place, const element* from) {
      T* const to = side_.data + place;
      const run_parts<element> parts(to, length_);
      if (parts.chunks > 0) store_bulk(to + parts.head, from + parts.head, parts.chunks * 16);
      const int tail = parts.place_of_chunk(parts.chunks);
#pragma unroll
      for (int i = 0; i < width - 1; ++i) {
        if (i < parts.head) to[i] = from[i];
        if (tail + i < length_) to[tail + i] = from[tail + i];
      }
    });
    commit_stores();
  }

 private:
  template <class Copy>
  __device__ void for_each_run(Copy copy) const {
#pragma unroll 1
    for (int run = lane(); run < runs_; run += warp_size)
      copy(place_ + std::int64_t{run} * side_.run_stride,
           &shared_memory<element>() + staged_ + run * side_.run_pitch);
  }

  const slab_side<T>& side_;
  std::int64_t place_;
  int staged_;
  int runs_;
  int length_;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
