#include "kernels/gemm/variant.hpp"

#if LAUNCHFIT_HAS_ASYNC_COPIES
#include "kernels/gemm/async.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr bool aligned = false;
constexpr bool any = true;

template <class T, int Stages, bool Alignment, int... Sizes>
gemm_variant<T> in_stages(gemm_label label, gemm_speed speed) {
  using tile = async_tile<Stages, Alignment, Sizes...>;
  return tiled_variant<T, tile, async_memory<T, tile>>(
      label, gemm_async<T, tile>, 80,
      Alignment == any ? gemm_needs::nothing : gemm_needs::aligned_inputs, speed);
}

}  // namespace

template <class T>
gemm_variants<T> async_variants() {
  // The first takes 144 KB, as Orin and A100 have. The rest suit the GPUs that give a block 99.
  return {
      in_stages<T, 3, aligned, 256, 128, 64, 64, 64, 1, 1>({1, "gemm_async_256x128"},
                                                           {550, 550, 4.6}),
      in_stages<T, 3, aligned, 128, 128, 64, 64, 64, 1, 2>({2, "gemm_async_128x128"},
                                                           {510, 470, 4}),
      in_stages<T, 4, aligned, 64, 64, 64, 32, 32, 1, 3>({3, "gemm_async_64x64"}, {360, 330, 2.6}),
      in_stages<T, 5, aligned, 32, 32, 128, 32, 32, 4, 2>({10, "gemm_async_32x32"},
                                                          {265, 170, 2.5}),
      in_stages<T, 4, aligned, 32, 16, 128, 32, 16, 4, 4>({11, "gemm_async_32x16"},
                                                          {133, 100, 2.3}),
      in_stages<T, 3, aligned, 16, 128, 64, 16, 32, 1, 4>({13, "gemm_async_16x128"},
                                                          {200, 100, 2.6}),
  };
}

template <>
gemm_variants<double> async_variants() {
  return {
      in_stages<double, 4, aligned, 128, 64, 16, 32, 32, 1, 2>({3, "gemm_async_128x64"},
                                                               {65, 65, 2.9}),
      in_stages<double, 3, any, 64, 64, 16, 32, 32, 1, 3>({2, "gemm_async_64x64"}, {56, 47, 2.6}),
      in_stages<double, 3, aligned, 32, 32, 32, 32, 32, 4, 3>({4, "gemm_async_32x32"},
                                                              {48, 23, 2.2}),
  };
}

template gemm_variants<__half> async_variants();
template gemm_variants<__nv_bfloat16> async_variants();

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
#endif
