#include "kernels/gemm/register_tiled.hpp"
#include "kernels/gemm/variant.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

template <class T>
status submit_alike(const void* kernel, const launch_plan& plan, gemm_job<T> job,
                    cudaStream_t stream) {
  job.a.aligned = job.b.aligned = job.a.aligned && job.b.aligned;
  return submit_job(kernel, plan, job, stream);
}

/// No block takes more than 32K registers, which is all that a Jetson Nano gives one.
template <class T, int... Sizes>
gemm_variant<T> in_registers(gemm_label label, gemm_speed speed) {
  using tile = block_tile<Sizes...>;
  static_assert(tile::resident >= 2 || tile::threads <= 128, "too many registers for a Nano");
  gemm_variant<T> variant = tiled_variant<T, tile, register_tiled_memory<T, tile>>(
      label, gemm_in_registers<T, tile>, oldest_sm, gemm_needs::nothing, speed);
  variant.submit = submit_alike<T>;
  return variant;
}

}  // namespace

/// The 16-bit types, on a GPU without tensor cores for them.
template <class T>
gemm_variants<T> register_tiled_variants() {
  return {
      in_registers<T, 128, 64, 8, 64, 32, 1, 2>({0, "gemm_registers_128x64"}, {42, 34, 5}),
  };
}

template <>
gemm_variants<float> register_tiled_variants() {
  return {
      in_registers<float, 128, 128, 8, 64, 32, 1, 2>({0, "gemm_registers_128x128"},
                                                     {48.2, 46.5, 4.7}),
      in_registers<float, 128, 64, 16, 64, 32, 2, 2>({1, "gemm_registers_128x64"}, {47.4, 45, 4.9}),
      in_registers<float, 64, 32, 32, 64, 32, 4, 3>({2, "gemm_registers_64x32"}, {37.3, 33.6, 5.4}),
      in_registers<float, 32, 32, 8, 32, 32, 1, 16>({3, "gemm_registers_32x32"}, {31.4, 5.2, 4.2}),
  };
}

template <>
gemm_variants<double> register_tiled_variants() {
  return {
      in_registers<double, 128, 64, 4, 64, 32, 1, 2>({0, "gemm_registers_128x64"}, {22, 21, 4.4}),
      in_registers<double, 64, 32, 8, 32, 16, 1, 4>({1, "gemm_registers_64x32"}, {17.6, 14.5, 2.8}),
  };
}

template gemm_variants<__half> register_tiled_variants();
#if LAUNCHFIT_HAS_BFLOAT16
template gemm_variants<__nv_bfloat16> register_tiled_variants();
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
