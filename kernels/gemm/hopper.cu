#include "kernels/gemm/variant.hpp"

#if LAUNCHFIT_HAS_TENSOR_MAPS
#include <launchfit/runtime/cuda_errors.hpp>

#include "kernels/gemm/hopper.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Describes `lines` lines of `length` 16-bit elements in each matrix, in boxes of `box_lines`.
template <class T>
CUresult encode_map(CUtensorMap& map, const matrices<T>& all, std::int64_t length,
                    std::int64_t lines, std::int64_t batch, unsigned box_lines) {
  static auto* const encode =
      driver_function<decltype(cuTensorMapEncodeTiled)>("cuTensorMapEncodeTiled", 12000);
  if (encode == nullptr) return CUDA_ERROR_NOT_SUPPORTED;

  const auto wide = [](std::int64_t count) { return static_cast<cuuint64_t>(count); };
  const bool single = all.stride == 0;
  const cuuint64_t sizes[] = {wide(length), wide(lines), wide(single ? 1 : batch)};
  const cuuint64_t step_bytes[] = {wide(2 * all.ld), wide(2 * (single ? all.ld : all.stride))};
  const cuuint32_t box[] = {panel_side, box_lines, 1};
  const cuuint32_t every_element[] = {1, 1, 1};
  return encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 3,
                const_cast<std::remove_const_t<T>*>(all.data), sizes, step_bytes, box,
                every_element, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

template <class T>
CUresult encode_panels(panel_maps& maps, const operand<T>& side, const gemm_job<T>& job) {
  const std::int64_t length = side.k_contiguous ? job.k : side.extent;
  const std::int64_t lines = side.k_contiguous ? side.extent : job.k;
  const CUresult code = encode_map(maps.whole, side, length, lines, job.batch, panel_side);
  maps.last = maps.whole;
  const auto last_lines = static_cast<unsigned>(lines % panel_side);
  if (code != CUDA_SUCCESS || !side.k_contiguous || last_lines == 0) return code;
  return encode_map(maps.last, side, length, lines, job.batch, last_lines);
}

template <class T>
CUresult encode_maps(hopper_job<T>& whole) {
  const gemm_job<T>& job = whole.product;
  CUresult code = encode_panels(whole.a, job.a, job);
  if (code == CUDA_SUCCESS) code = encode_panels(whole.b, job.b, job);
  if (code != CUDA_SUCCESS) return code;
  return encode_map(whole.c, job.c, job.a.extent, job.b.extent, job.batch, strip_columns);
}

template <class T>
status submit_with_maps(const void* kernel, const launch_plan& plan, gemm_job<T> job,
                        cudaStream_t stream) {
  hopper_job<T> whole{};
  whole.product = job;
  CUresult code = encode_maps(whole);
  // The runtime gives a thread its context at the first call that needs one; the driver does not.
  if (code == CUDA_ERROR_INVALID_CONTEXT) {
    const pending_error_guard guarded;
    if (guarded(cudaSetDevice(plan.owner.device)) == cudaSuccess) code = encode_maps(whole);
  }
  if (code != CUDA_SUCCESS) {
    return cuda_failure("gemm cannot describe its matrices to TMA", static_cast<cudaError_t>(code));
  }
  void* arguments[] = {&whole};
  return try_launch(kernel, plan, stream, arguments);
}

template <class T, class Tile, class Memory>
gemm_variant<T> variant_of(gemm_label label, void (*kernel)(hopper_job<T>), gemm_scheme scheme,
                           gemm_speed speed) {
  return {label,
          kernel_handle(kernel).address(),
          scheme,
          {Tile::rows, Tile::columns, panel_side},
          Tile::threads,
          sizeof(Memory),
          Tile::resident,
          90,
          gemm_needs::tensor_maps,
          speed,
          submit_with_maps<T>};
}

template <class T, int... Sizes>
gemm_variant<T> in_pairs(gemm_label label, gemm_speed speed) {
  using tile = hopper_tile<pair, Sizes...>;
  return variant_of<T, tile, hopper_memory<tile>>(label, gemm_hopper_pairs<T, tile>,
                                                  gemm_scheme::pairs, speed);
}

template <class T, int... Sizes>
gemm_variant<T> in_splits(gemm_label label, gemm_speed speed) {
  using tile = hopper_tile<1, Sizes...>;
  return variant_of<T, tile, hopper_split_memory<tile>>(label, gemm_hopper_splits<T, tile>,
                                                        gemm_scheme::clusters, speed);
}

}  // namespace

template <class T>
gemm_variants<T> hopper_variants() {
  return {
      in_pairs<T, 256, 128, 4, 1>({6, "gemm_hopper_256x128"}, {880, 880, 4.4}),
      in_pairs<T, 192, 128, 4, 1>({7, "gemm_hopper_192x128"}, {800, 800, 3.5}),
      in_pairs<T, 128, 128, 6, 1>({8, "gemm_hopper_128x128"}, {780, 780, 3.1}),
      in_pairs<T, 128, 64, 8, 1>({9, "gemm_hopper_128x64"}, {660, 660, 2.9}),
      in_splits<T, 64, 64, 6, 2>({14, "gemm_cluster_64x64"}, {360, 740, 2.3}),
      in_splits<T, 128, 64, 4, 2>({15, "gemm_cluster_128x64"}, {470, 550, 2.45}),
      in_splits<T, 64, 128, 8, 1>({16, "gemm_cluster_64x128"}, {580, 580, 2.3}),
      in_splits<T, 128, 128, 6, 1>({17, "gemm_cluster_128x128"}, {635, 635, 3.3}),
  };
}

template gemm_variants<__half> hopper_variants();
template gemm_variants<__nv_bfloat16> hopper_variants();

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
#endif
