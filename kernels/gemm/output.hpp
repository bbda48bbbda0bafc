// Turns a tile's sums into C: scaled, added to what is there, rounded, and clipped at the edges.
// Where k is split among blocks, the sums go to the workspace as they are instead.
#pragma once

#include "kernels/gemm/tile_walk.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
class tile_of_c {
 public:
  using real = real_of<T>;

  /// The tile has `rows` x `columns`, unless C ends first.
  __device__ tile_of_c(const gemm_job<T>& job, const tile_origin& origin, int rows, int columns)
      : job_(job),
        origin_(origin),
        rows_(at_most(rows, job.a.extent - origin.row)),
        columns_(at_most(columns, job.b.extent - origin.column)) {}

  /// The same, less its first rows and columns. The rest keep their numbers.
  __device__ tile_of_c without(int rows, int columns) const {
    tile_of_c rest = *this;
    rest.first_row_ = rows;
    rest.first_column_ = columns;
    return rest;
  }

  __device__ bool holds(int row, int column) const {
    return row >= first_row_ && row < rows_ && column >= first_column_ && column < columns_;
  }

  /// Whether `write` may be given runs of that many sums, each starting at a multiple of it.
  __device__ bool takes_runs_of(int width) const {
    return first_row_ % width == 0 && (job_.is_split() || (job_.c_aligned && rows_ % width == 0));
  }

  /// A run of sums down one column. One that starts outside C is dropped.
  template <int Width>
  __device__ void write(int row, int column, const pack<T, Width>& sums) const {
    if (job_.is_split()) {
      write_partial(row, column, sums);
    } else {
      write_result(row, column, sums);
    }
  }

  template <int Width>
  __device__ void write_partial(int row, int column, const pack<T, Width>& sums) const {
    if (!holds(row, column)) return;
    sums.store_wide(job_.partials + own_split() * job_.partials_per_split() +
                    (origin_.matrix * job_.b.extent + origin_.column + column) * job_.partial_ld() +
                    origin_.row + row);
  }

  template <int Width>
  __device__ void write_result(int row, int column, const pack<T, Width>& sums) const {
    if (!holds(row, column)) return;
    T* const to = at(row, column);
    pack<T, Width> result = sums.scaled(job_.alpha);
    if (job_.beta != 0) result.add(job_.beta, pack<T, Width>::load_writable(to));
    result.store(to);
  }

  __device__ T* at(int row, int column) const {
    return job_.c.data + origin_.matrix * job_.c.stride + (origin_.column + column) * job_.c.ld +
           (origin_.row + row) * job_.c_row_step;
  }

 private:
  const gemm_job<T>& job_;
  tile_origin origin_;
  int rows_;
  int columns_;
  int first_row_ = 0;
  int first_column_ = 0;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
