// A matrix times one or a few vectors, at the speed of memory, on any GPU.
//
// Each element of A is used only a few times, so nothing is staged. A thread reads patches of A
// straight into registers, four chunks of 16 bytes each. A block's threads form `row_groups`
// groups, whose lanes take turns along k and add up their sums at the end. Neighbours in the block
// read neighbours in memory, whichever way A lies:
//
//     lines along k                            lines along m
//     4 rows | t0 | t1 | t2 | t3 | t0 ...               4 of k  4 of k
//     4 rows | t4 | t5 | t6 | t7 | t4 ...      a chunk |  t0   |  t2   | ...
//            a chunk of k each                 a chunk |  t1   |  t3   | ...
#pragma once

#include "kernels/common/long_sums.hpp"
#include "kernels/gemm/output.hpp"
#include "kernels/gemm/vector_patches.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

template <int Vectors>
constexpr int resident_vector_blocks = Vectors == 1 ? 4 : 2;

/// Each warp's sums for each of its groups.
template <class T, int Vectors>
using vector_memory =
    real_of<T>[Vectors][vector_threads / warp_size * 8 * (sizeof(T) == 2 ? 8 : 4)];

template <class T, int Vectors, bool AlongK>
class vector_block {
 public:
  using real = real_of<T>;

  __device__ explicit vector_block(const gemm_job<T>& job)
      : job_(job),
        groups_(1 << job.row_groups_log2),
        lanes_(vector_threads >> job.row_groups_log2),
        origin_(tile_order(job, groups_ * rows, Vectors)[blockIdx.x]),
        group_(static_cast<int>(AlongK ? threadIdx.x * groups_ / vector_threads
                                       : threadIdx.x & (groups_ - 1))),
        turn_(static_cast<int>(AlongK ? threadIdx.x & (lanes_ - 1)
                                      : threadIdx.x >> job.row_groups_log2)) {}

  __device__ void run() {
    wait_for_kernel_ahead();
    sum_in_stretches<T, Vectors * rows>(*this, own_depth(job_), terms_per_stretch<T> * lanes_,
                                        [&](std::int64_t k, int length) { multiply(k, length); });
    write();
  }

  __device__ real& operator[](int i) { return sums_[i / rows][i % rows]; }

 private:
  static constexpr int width = pack_width<T>;
  static constexpr int rows = rows_per_patch<T>(AlongK);
  static constexpr int depth = depth_of_patch<T>(AlongK);

  /// One vector leaves registers for two patches in flight.
  static constexpr int patches_at_once = Vectors == 1 ? 2 : 1;

  /// A patch's elements of one vector come in runs of at most 16 bytes.
  static constexpr int run_length = depth < width ? depth : width;
  using b_run = pack<T, run_length>;

  __device__ void multiply(std::int64_t first, int length) {
    const operand<T>& of_a = job_.a;
    const operand<T>& of_b = job_.b;
    const std::int64_t row = origin_.row + group_ * rows;
    const int rows_inside = at_most(rows, of_a.extent - row);
    if (rows_inside <= 0) return;
    const int vectors = at_most(Vectors, of_b.extent - origin_.column);

    int k = turn_ * depth;
    const int step = lanes_ * depth;
    const std::int64_t own_k = own_first_k(job_) + first + k;
    const T* a = of_a.at(origin_.matrix, row, own_k);
    const T* b = of_b.at(origin_.matrix, origin_.column, own_k);
    const std::int64_t a_step = step * of_a.k_step();

    const bool b_has_runs = of_b.aligned && of_b.k_contiguous;
    if (rows_inside == rows && of_a.aligned && b_has_runs) {
#pragma unroll patches_at_once
      for (; k + depth <= length; k += step, a += a_step, b += step) {
        add_patch(
            [&](int line) {
              return pack<T, width>::template load<load_kind::once>(a + line * of_a.ld);
            },
            [&](int vector, int from) {
              return b_run::load(b + min(vector, vectors - 1) * of_b.ld + from);
            });
      }
    }

    // The same for what is ragged or not aligned.
#pragma unroll 1
    for (; k < length; k += step, a += a_step, b += step * of_b.k_step()) {
      const int depth_inside = min(length - k, +depth);
      const auto line_of_a = [&](int line) {
        const int lines = AlongK ? rows_inside : depth_inside;
        const int inside = line >= lines ? 0 : AlongK ? depth_inside : rows_inside;
        return pack<T, width>::widened(
            load_leading<width>(a + line * of_a.ld, inside, of_a.aligned));
      };
      add_patch(line_of_a, [&](int vector, int from) {
        const T* const run = b + vector * of_b.extent_step() + from * of_b.k_step();
        const int inside = vector < vectors ? depth_inside - from : 0;
        return b_run::widened(inside >= run_length && b_has_runs
                                  ? load_chunk<run_length>(run, true)
                                  : load_elements<run_length>(run, inside, of_b.k_step()));
      });
    }
  }

  template <class LineOfA, class RunOfB>
  __device__ void add_patch(LineOfA line_of_a, RunOfB run_of_b) {
    pack<T, width> patch[lines_per_patch];
#pragma unroll
    for (int line = 0; line < lines_per_patch; ++line) patch[line] = line_of_a(line);
#pragma unroll
    for (int vector = 0; vector < Vectors; ++vector) {
      b_run runs[depth / run_length];
#pragma unroll
      for (int i = 0; i < depth / run_length; ++i) runs[i] = run_of_b(vector, i * run_length);
#pragma unroll
      for (int i = 0; i < rows * depth; ++i) {
        const int row = i % rows;
        const int k = i / rows;
        const real element = patch[AlongK ? row : k].values[AlongK ? k : row];
        sums_[vector][row] =
            fma(element, runs[k / run_length].values[k % run_length], sums_[vector][row]);
      }
    }
  }

  /// A group's lanes add up within each warp by shuffles, and across warps in shared memory.
  __device__ void write() {
    const int nearest = AlongK ? 1 : groups_;
    const int end = AlongK ? min(lanes_, +warp_size) : warp_size;
#pragma unroll 1
    for (int apart = nearest; apart < end; apart *= 2) {
#pragma unroll
      for (int i = 0; i < Vectors * rows; ++i)
        (*this)[i] += __shfl_xor_sync(~0U, (*this)[i], apart);
    }

    auto& parts = shared_memory<vector_memory<T, Vectors>>();
    const int turns_per_warp_log2 = __ffs(end) - __ffs(nearest);
    const int block_rows = groups_ * rows;
    if ((lane() & (end - nearest)) == 0) {
      const int first = (turn_ >> turns_per_warp_log2) * block_rows + group_ * rows;
#pragma unroll
      for (int i = 0; i < Vectors * rows; ++i) parts[i / rows][first + i % rows] = (*this)[i];
    }
    __syncthreads();

    const tile_of_c<T> c(job_, origin_, block_rows, Vectors);
#pragma unroll 1
    for (auto i = static_cast<int>(threadIdx.x); i < Vectors * block_rows; i += vector_threads) {
      const int vector = (i / rows) >> job_.row_groups_log2;
      const int row = i & (block_rows - 1);
      real total = 0;
#pragma unroll 1
      for (int part = 0; part < lanes_ >> turns_per_warp_log2; ++part)
        total += parts[vector][part * block_rows + row];
      c.write(row, vector, pack<T, 1>{{total}});
    }
  }

  const gemm_job<T>& job_;
  int groups_;
  int lanes_;  ///< Of a group.
  tile_origin origin_;
  int group_;
  int turn_;  ///< This thread's place in its group.
  real sums_[Vectors][rows] = {};
};

template <class T, int Vectors>
__global__ void __launch_bounds__(vector_threads, resident_vector_blocks<Vectors>)
    gemm_with_vectors(gemm_job<T> job) {
  if (job.a.k_contiguous) {
    vector_block<T, Vectors, true>(job).run();
  } else {
    vector_block<T, Vectors, false>(job).run();
  }
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
