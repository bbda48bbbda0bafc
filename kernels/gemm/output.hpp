// Turns a tile's sums into C: scaled, added to what is there, rounded, and clipped at the edges.
#pragma once

#include "kernels/gemm/tile_walk.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T, int Rows, int Columns>
class tile_of_c {
 public:
  __device__ tile_of_c(const gemm_job<T>& job, const tile_origin& origin)
      : job_(job),
        corner_(job.c.data + origin.matrix * job.c.stride + origin.column * job.c.ld + origin.row),
        rows_(at_most(Rows, job.a.extent - origin.row)),
        columns_(at_most(Columns, job.b.extent - origin.column)) {}

  /// Whether `write_whole` may take every run.
  __device__ bool is_whole() const {
    return job_.c_aligned && rows_ == Rows && columns_ == Columns;
  }

  /// A run of sums down one column, in one access.
  template <int Width>
  __device__ void write_whole(int row, int column, const pack<T, Width>& sums) const {
    T* const to = at(row, column);
    pack<T, Width> result = sums.scaled(job_.alpha);
    if (job_.beta != 0) result.add(job_.beta, present<Width>(to));
    result.store(to);
  }

  __device__ void write_one(int row, int column, real_of<T> sum) const {
    if (holds(row, column)) write_whole(row, column, pack<T, 1>{{sum}});
  }

  __device__ bool holds(int row, int column) const { return row < rows_ && column < columns_; }
  __device__ T* at(int row, int column) const { return corner_ + column * job_.c.ld + row; }

  /// Not through the read-only cache, since this kernel writes there.
  template <int Width>
  __device__ static pack<T, Width> present(const T* from) {
    return pack<T, Width>::widened(*reinterpret_cast<const bits_of<sizeof(T) * Width>*>(from));
  }

 private:
  const gemm_job<T>& job_;
  T* corner_;
  int rows_;
  int columns_;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
