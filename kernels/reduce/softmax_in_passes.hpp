// The softmax of rows too long for registers. The first pass finds the denominator, and keeps as
// much of the row as shared memory holds. The second reads only the rest again.
//
// A few rows would leave most SMs idle, so a cooperative launch then gives each several blocks:
//
//     row      |   block 0   |   block 1   |   block 2   |
//     output   |  m          |  m          |  m          |    where each posts its denominator
//
// There is no workspace, so those messages lie in the output. In place they overwrite some of the
// input, but only what shared memory has kept.
#pragma once

#include <cfloat>

#include "kernels/common/ptx.hpp"
#include "kernels/reduce/grid_barrier.hpp"
#include "kernels/reduce/row_team.hpp"
#include "kernels/reduce/softmax_run.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// A denominator, as exp(peak) * sum so that it cannot overflow. The peak is never minus infinity,
/// since the difference of two of those is NaN.
template <class T>
struct normaliser {
  using real = real_of<T>;

  real peak = sizeof(real) == 8 ? -DBL_MAX : -FLT_MAX;
  real sum = 0;

  __device__ void raise_to(real higher) {
    sum *= exponential<T>(peak - higher);
    peak = higher;
  }

  __device__ void add(real value) {
    raise_to(fmax(peak, value));
    sum += exponential<T>(value - peak);
  }

  template <int Chunks>
  __device__ void add(const uint4 (&chunks)[Chunks]) {
    real highest = peak;
#pragma unroll
    for (const uint4& chunk : chunks) {
      const auto wide = pack<T, pack_width<T>>::widened(chunk);
#pragma unroll
      for (const real value : wide.values) highest = fmax(highest, value);
    }
    raise_to(highest);
    real batch = 0;
#pragma unroll
    for (const uint4& chunk : chunks) {
      const auto wide = pack<T, pack_width<T>>::widened(chunk);
#pragma unroll
      for (const real value : wide.values) batch += exponential_for_sum(value - peak);
    }
    sum += batch;
  }

  __device__ void merge(const row_team<real>& team) {
    raise_to(team.peak(peak));
    sum = team.sum(sum);
  }
};

template <class T>
struct long_softmax_job {
  const T* input;
  T* output;
  std::int64_t columns;
  std::int64_t block_columns;  ///< Whole chunks. The last block also takes what is left over.
  int blocks_per_row;          ///< At most the threads of a block.
  int kept_chunks;             ///< At least 1, for the message.
};

/// In shared memory, they follow the team's.
template <class T>
constexpr int kept_chunks_start = sizeof(team_memory<real_of<T>>);

/// A block's share of a row, in pieces short enough to count with an int.
template <class T>
class row_share {
 public:
  __device__ explicit row_share(const long_softmax_job<T>& job)
      : job_(job), row_(blockIdx.x / static_cast<unsigned>(job.blocks_per_row)) {
    const std::int64_t column =
        blockIdx.x % static_cast<unsigned>(job.blocks_per_row) * job.block_columns;
    const bool is_last = (blockIdx.x + 1) % static_cast<unsigned>(job.blocks_per_row) == 0;
    first_ = row_ * job.columns + column;
    end_ = first_ + (is_last ? job.columns - column : job.block_columns);
  }

  /// Calls `visit(run, kept)` for each piece, of which shared memory keeps that many chunks.
  template <class Visit>
  __device__ void for_each_piece(Visit visit) const {
    constexpr int longest = 1 << 30;
#pragma unroll 1
    for (std::int64_t at = first_; at < end_; at += longest) {
      visit(softmax_run<T>(job_.input + at, job_.output + at, at_most(longest, end_ - at)),
            at == first_ ? job_.kept_chunks : 0);
    }
  }

  /// The first aligned chunk that lies wholly in that block's output.
  __device__ normaliser<T>& message_of(unsigned block) const {
    T* const output = job_.output + row_ * job_.columns + block * job_.block_columns;
    return *reinterpret_cast<normaliser<T>*>(output + run_parts<T>::to_alignment(output));
  }

 private:
  const long_softmax_job<T>& job_;
  std::int64_t row_;
  std::int64_t first_;
  std::int64_t end_;
};

constexpr int chunks_in_flight = 4;

/// Adds this thread's part of a run to `row`, and keeps the first `max_kept` chunks.
template <class T>
__device__ void first_pass(const softmax_run<T>& run, uint4* kept, int max_kept,
                           normaliser<T>& row) {
  const auto own = static_cast<int>(threadIdx.x);
  const auto threads = static_cast<int>(blockDim.x);
  const real_of<T> loose = run.load_loose(own);
#pragma unroll 1
  for (int first = own; first < run.chunks(); first += chunks_in_flight * threads) {
    uint4 chunks[chunks_in_flight];
#pragma unroll
    for (int i = 0; i < chunks_in_flight; ++i) chunks[i] = run.load(first + i * threads);
#pragma unroll
    for (int i = 0; i < chunks_in_flight; ++i) {
      if (first + i * threads < max_kept) kept[first + i * threads] = chunks[i];
    }
    row.add(chunks);
  }
  row.add(loose);
}

/// What was not kept goes first and backwards, since the L2 is likeliest to hold what was read
/// last.
template <class T>
__device__ void second_pass(const softmax_run<T>& run, const uint4* kept, int max_kept,
                            const normaliser<T>& row) {
  const auto own = static_cast<int>(threadIdx.x);
  const auto threads = static_cast<int>(blockDim.x);
  const real_of<T> scale = 1 / row.sum;
  const auto result = [&](real_of<T> value) { return exponential<T>(value - row.peak) * scale; };
  const auto store = [&](int chunk, uint4 bits) {
    auto wide = pack<T, pack_width<T>>::widened(bits);
#pragma unroll
    for (real_of<T>& value : wide.values) value = result(value);
    run.store(chunk, wide.rounded());
  };

  const int kept_chunks = min(max_kept, run.chunks());
  const real_of<T> loose = run.load_loose(own);
#pragma unroll 1
  for (int last = run.chunks() - threads + own; last >= kept_chunks;
       last -= chunks_in_flight * threads) {
    const auto chunk = [&](int i) {
      return last - i * threads >= kept_chunks ? last - i * threads : run.chunks();
    };
    uint4 chunks[chunks_in_flight];
#pragma unroll
    for (int i = 0; i < chunks_in_flight; ++i) chunks[i] = run.load(chunk(i));
#pragma unroll
    for (int i = 0; i < chunks_in_flight; ++i) store(chunk(i), chunks[i]);
  }
#pragma unroll 2
  for (int chunk = own; chunk < kept_chunks; chunk += threads) store(chunk, kept[chunk]);
  run.store_loose(own, result(loose));
}

template <class T>
__global__ void __launch_bounds__(max_threads_per_block)
    softmax_in_passes(const long_softmax_job<T> job) {
  auto* const memory = &shared_memory<team_memory<real_of<T>>>();
  auto* const kept = reinterpret_cast<uint4*>(memory + 1);
  const row_team<real_of<T>> team{warp_size, memory};
  const row_share<T> share(job);
  wait_for_kernel_ahead();

  normaliser<T> row;
  share.for_each_piece(
      [&](const softmax_run<T>& run, int most) { first_pass(run, kept, most, row); });
  row.merge(team);

  const auto blocks = static_cast<unsigned>(job.blocks_per_row);
  if (blocks > 1) {
    if (threadIdx.x == 0) share.message_of(blockIdx.x % blocks) = row;
    synchronise_grid();
    row = threadIdx.x < blocks ? share.message_of(threadIdx.x) : normaliser<T>();
    row.merge(team);
    synchronise_grid();
  }
  share.for_each_piece(
      [&](const softmax_run<T>& run, int most) { second_pass(run, kept, most, row); });
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
