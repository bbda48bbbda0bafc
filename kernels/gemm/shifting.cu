#include "kernels/gemm/shifting.hpp"
#include "kernels/gemm/variant.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

template <class T, int... Sizes>
gemm_variant<T> by_shifting(gemm_label label, gemm_speed speed) {
  using tile = block_tile<Sizes...>;
  return tiled_variant<T, tile, shifting_memory<T, tile>>(
      label, gemm_by_shifting<T, tile>, shifting_sm<T>, gemm_needs::nothing, speed);
}

}  // namespace

template <class T>
gemm_variants<T> shifting_variants() {
  return {
      by_shifting<T, 128, 128, 32, 64, 32, 1, 2>({4, "gemm_shifting_128x128"}, {257, 168, 4.4}),
      by_shifting<T, 128, 64, 64, 32, 32, 1, 2>({5, "gemm_shifting_128x64"}, {237, 172, 3}),
      by_shifting<T, 64, 32, 64, 32, 16, 1, 4>({12, "gemm_shifting_64x32"}, {123, 63, 2}),
  };
}

template gemm_variants<__half> shifting_variants();
#if LAUNCHFIT_HAS_BFLOAT16
template gemm_variants<__nv_bfloat16> shifting_variants();
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
