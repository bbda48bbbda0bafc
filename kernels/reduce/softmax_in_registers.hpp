// The softmax of rows that fit their team's registers, so that memory is read and written once.
#pragma once

#include "kernels/common/ptx.hpp"
#include "kernels/reduce/row_team.hpp"
#include "kernels/reduce/softmax_run.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// One thread's part of a row. It is number `own` of the `size` threads in its team, which must be
/// enough to take a loose element each.
template <class T, int Chunks>
class row_part {
 public:
  using real = real_of<T>;

  __device__ void load(const softmax_run<T>& row, int own, int size) {
#pragma unroll
    for (int i = 0; i < Chunks; ++i) chunks_[i] = row.load(own + i * size);
    loose_ = row.load_loose(own);
  }

  /// As in PyTorch, a row becomes all NaNs if it holds one, or plus infinity, or nothing but minus
  /// infinity.
  __device__ void normalise(const softmax_run<T>& row, const row_team<real>& team, int own,
                            int size) const {
    pack<T, pack_width<T>> packs[Chunks];
    real peak = loose_;
#pragma unroll
    for (int i = 0; i < Chunks; ++i) {
      packs[i] = pack<T, pack_width<T>>::widened(chunks_[i]);
#pragma unroll
      for (const real value : packs[i].values) peak = fmax(peak, value);
    }
    peak = team.peak(peak);

    const real loose = exponential<T>(loose_ - peak);
    real sum = loose;
#pragma unroll
    for (auto& each : packs) {
#pragma unroll
      for (real& value : each.values) {
        value = exponential<T>(value - peak);
        sum += value;
      }
    }
    const real scale = 1 / team.sum(sum);

#pragma unroll
    for (int i = 0; i < Chunks; ++i) row.store(own + i * size, packs[i].scaled(scale).rounded());
    row.store_loose(own, loose * scale);
  }

 private:
  uint4 chunks_[Chunks];
  real loose_;
};

/// A team is up to a warp, in a block of any size. Its lanes should span a cache line, so if rows
/// are short it takes several, and still has as many loads in flight.
template <class T, int Chunks, int Rows>
__global__ void softmax_by_lanes(const softmax_job<T> job) {
  const int lanes = 1 << job.lanes_log2;
  const int own = lane() & (lanes - 1);
  const int teams = warp_size >> job.lanes_log2;
  const std::int64_t warp = (std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x) / warp_size;
  const std::int64_t first_row = warp * teams * Rows + (lane() >> job.lanes_log2);
  const std::int64_t first = first_row * job.columns;
  const int rows_left = at_most(teams * Rows, job.rows - first_row);
  const auto columns = static_cast<int>(job.columns);

  // A team past the last row stays, with an empty one, since shuffles need the whole warp.
  const auto row = [&](int i) {
    const int step = i * teams * columns;
    return softmax_run<T>(job.input + first + step, job.output + first + step,
                          i * teams < rows_left ? columns : 0);
  };
  row_part<T, Chunks> parts[Rows];
  wait_for_kernel_ahead();
#pragma unroll
  for (int i = 0; i < Rows; ++i) parts[i].load(row(i), own, lanes);
#pragma unroll
  for (int i = 0; i < Rows; ++i) parts[i].normalise(row(i), {lanes, nullptr}, own, lanes);
}

/// A block for each row. It needs a `team_memory`.
template <class T, int Chunks>
__global__ void softmax_by_blocks(const softmax_job<T> job) {
  const std::int64_t first = blockIdx.x * job.columns;
  const softmax_run<T> row(job.input + first, job.output + first, static_cast<int>(job.columns));
  const auto own = static_cast<int>(threadIdx.x);
  const auto threads = static_cast<int>(blockDim.x);
  row_part<T, Chunks> part;
  wait_for_kernel_ahead();
  part.load(row, own, threads);
  part.normalise(row, {warp_size, &shared_memory<team_memory<real_of<T>>>()}, own, threads);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
