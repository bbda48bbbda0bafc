// One compiled kernel, and all that the choice among them needs to know of it.
#pragma once

#include <launchfit/runtime/launch.hpp>
#include <vector>

#include "kernels/gemm/job.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// What a kernel asks of the matrices.
enum class gemm_needs { nothing, aligned_inputs, tensor_maps };

template <class T>
struct gemm_variant {
  const char* name;
  const void* kernel;
  int rows;  ///< Of a block's tile.
  int columns;
  int threads;
  int shared_bytes;
  int sm;
  gemm_needs needs;

  /// On an H100 or H200 with every SM busy. Only the rough ratios matter: `tune_gemm` measures.
  int tflops;

  status (*submit)(const void* kernel, const launch_plan& plan, gemm_job<T> job,
                   cudaStream_t stream);
};

template <class T>
using gemm_variants = std::vector<gemm_variant<T>>;

template <class T>
status submit_job(const void* kernel, const launch_plan& plan, gemm_job<T> job,
                  cudaStream_t stream) {
  void* arguments[] = {&job};
  return try_launch(kernel, plan, stream, arguments);
}

// Each family is compiled in a file of its own.
template <class T>
gemm_variants<T> register_tiled_variants();
template <>
gemm_variants<float> register_tiled_variants();
template <>
gemm_variants<double> register_tiled_variants();
template <class T>
gemm_variants<T> tensor_core_variants();
template <>
gemm_variants<double> tensor_core_variants();
template <class T>
gemm_variants<T> hopper_variants();

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
