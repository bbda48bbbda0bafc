// One compiled kernel, and all that the choice among them needs to know of it.
#pragma once

#include <vector>

#include "kernels/common/overlap.hpp"
#include "kernels/gemm/job.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// What a kernel asks of the matrices.
enum class gemm_needs { nothing, aligned_inputs, tensor_maps };

/// What takes a tile of C: a block, a resident pair of blocks, a cluster that splits k, a block
/// whose rows are chosen at run time, or a thread.
enum class gemm_scheme { blocks, pairs, clusters, vectors, threads };

struct gemm_tile {
  int rows;
  int columns;
  int depth;  ///< The k that it takes at a time.
};

/// The constants of `rough_time`, fitted to timings of 50 shapes on an H200, and for clusters 190.
/// For other GPUs they are only a guess at the ratios: `tune_gemm` measures.
struct gemm_speed {
  double tflops;       ///< Of the loop along k, with every SM full.
  double lone_tflops;  ///< The same with one block on each SM.
  double tile_us;      ///< To start and end a block.
};

struct gemm_label {
  /// What tuning files store. It is never changed or used again within a type.
  int number;
  const char* name;
};

template <class T>
struct gemm_variant {
  gemm_label label;
  const void* kernel;
  gemm_scheme scheme;
  gemm_tile tile;
  int threads;
  int shared_bytes;
  int resident;  ///< The blocks that an SM has registers for.
  int sm;
  gemm_needs needs;
  gemm_speed speed;

  status (*submit)(const void* kernel, const launch_plan& plan, gemm_job<T> job,
                   cudaStream_t stream);
};

template <class T>
using gemm_variants = std::vector<gemm_variant<T>>;

constexpr int oldest_sm = 30;

template <class T>
status submit_job(const void* kernel, const launch_plan& plan, gemm_job<T> job,
                  cudaStream_t stream) {
  void* arguments[] = {&job};
  return try_launch(kernel, overlapped(plan), stream, arguments);
}

/// For a kernel with a `block_tile`.
template <class T, class Tile, class Memory>
gemm_variant<T> tiled_variant(gemm_label label, void (*kernel)(gemm_job<T>), int sm,
                              gemm_needs needs, gemm_speed speed) {
  return {label,
          kernel_handle(kernel).address(),
          gemm_scheme::blocks,
          {Tile::rows, Tile::columns, Tile::depth},
          Tile::threads,
          sizeof(Memory),
          Tile::resident,
          sm,
          needs,
          speed,
          submit_job<T>};
}

// Each family is compiled in a file of its own.
template <class T>
gemm_variants<T> register_tiled_variants();
template <>
gemm_variants<float> register_tiled_variants();
template <>
gemm_variants<double> register_tiled_variants();
template <class T>
gemm_variants<T> shifting_variants();
template <class T>
gemm_variants<T> async_variants();
template <>
gemm_variants<double> async_variants();
template <class T>
gemm_variants<T> hopper_variants();
template <class T>
gemm_variants<T> unstaged_variants();

/// Launches the kernel of split_k.hpp.
template <class T>
status add_splits(const gemm_job<T>& job, int sm_count, cudaStream_t stream);

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
