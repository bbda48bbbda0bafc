// The softmax of short rows that are not aligned, and so would be mostly loose elements. A block's
// rows are one run, which passes through shared memory. There each thread takes whole rows.
#pragma once

#include "kernels/common/ptx.hpp"
#include "kernels/reduce/row_team.hpp"
#include "kernels/reduce/softmax_run.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <class T>
__device__ void softmax_in_place(T* row, int columns) {
  real_of<T> peak = -INFINITY;
#pragma unroll 2
  for (int i = 0; i < columns; ++i) peak = fmax(peak, widen(row[i]));
  real_of<T> sum = 0;
#pragma unroll 2
  for (int i = 0; i < columns; ++i) sum += exponential_for_sum(widen(row[i]) - peak);
  const real_of<T> scale = 1 / sum;
#pragma unroll 2
  for (int i = 0; i < columns; ++i) round_to(row[i], exponential<T>(widen(row[i]) - peak) * scale);
}

/// It needs shared memory for each thread's rows, and 16 bytes more.
template <class T>
__global__ void softmax_of_short_rows(const softmax_job<T> job, int rows_per_thread) {
  constexpr int in_flight = 4;
  const auto columns = static_cast<int>(job.columns);
  const auto own = static_cast<int>(threadIdx.x);
  const auto threads = static_cast<int>(blockDim.x);
  const std::int64_t first_row = std::int64_t{blockIdx.x} * threads * rows_per_thread;
  const int rows = at_most(threads * rows_per_thread, job.rows - first_row);
  const T* const input = job.input + first_row * columns;
  const softmax_run<T> run(input, job.output + first_row * columns, rows * columns);
  const run_parts<T> parts(input, rows * columns);
  uint4* const chunks = &shared_memory<uint4>() + 1;
  T* const staged = reinterpret_cast<T*>(chunks) - parts.head;
  wait_for_kernel_ahead();

  const real_of<T> loose = run.load_loose(own);
#pragma unroll 1
  for (int first = own; first < parts.chunks; first += in_flight * threads) {
    uint4 loaded[in_flight];
#pragma unroll
    for (int i = 0; i < in_flight; ++i) loaded[i] = run.load(first + i * threads);
#pragma unroll
    for (int i = 0; i < in_flight; ++i) {
      if (first + i * threads < parts.chunks) chunks[first + i * threads] = loaded[i];
    }
  }
  if (own < parts.loose) round_to(staged[parts.place_of_loose(own)], loose);
  __syncthreads();

#pragma unroll 1
  for (int row = own; row < rows; row += threads) softmax_in_place(staged + row * columns, columns);
  __syncthreads();

#pragma unroll 1
  for (int chunk = own; chunk < parts.chunks; chunk += threads) run.store(chunk, chunks[chunk]);
  if (own < parts.loose) run.store_loose(own, widen(staged[parts.place_of_loose(own)]));
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
