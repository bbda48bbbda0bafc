#include "kernels/gemm/tensor_core.hpp"
#include "kernels/gemm/variant.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

template <class T, class Feed, int... Sizes>
gemm_variant<T> fed_by(const char* name, int tflops) {
  using tile = tensor_core_tile<Feed, Sizes...>;
  const bool takes_any = std::is_same<Feed, shifting_feed>::value || chunk_width<T> == 1;
  return {name,
          kernel_handle(gemm_on_tensor_cores<T, tile>).address(),
          tile::rows,
          tile::columns,
          tile::threads,
          sizeof(tensor_core_ring<T, tile>),
          tensor_core_sm<T, tile>,
          takes_any ? gemm_needs::nothing : gemm_needs::aligned_inputs,
          tflops,
          submit_job<T>};
}

}  // namespace

template <class T>
gemm_variants<T> tensor_core_variants() {
  return {
#if LAUNCHFIT_HAS_ASYNC_COPIES
      // 162 KB, for Orin and A100; then 80 KB, for the GPUs that give a block 99.
      fed_by<T, async_feed, 256, 128, 64, 64, 64, 3, 1>("gemm_async_256x128", 340),
      fed_by<T, async_feed, 128, 128, 32, 64, 64, 4, 2>("gemm_async_128x128", 310),
      fed_by<T, async_feed, 64, 64, 64, 32, 32, 3, 4>("gemm_async_64x64", 170),
#endif
      fed_by<T, shifting_feed, 128, 128, 32, 64, 32, 2, 2>("gemm_shifting_128x128", 210),
      fed_by<T, shifting_feed, 128, 64, 64, 32, 32, 2, 2>("gemm_shifting_128x64", 195)};
}

template <>
gemm_variants<double> tensor_core_variants() {
#if LAUNCHFIT_HAS_ASYNC_COPIES
  return {fed_by<double, async_feed, 64, 64, 16, 32, 32, 3, 3>("gemm_async_64x64", 52)};
#else
  return {};
#endif
}

template gemm_variants<__half> tensor_core_variants();
#if LAUNCHFIT_HAS_BFLOAT16
template gemm_variants<__nv_bfloat16> tensor_core_variants();
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
