#include "kernels/gemm/register_tiled.hpp"
#include "kernels/gemm/variant.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr int oldest_sm = 30;

template <class T, class Tile>
gemm_variant<T> tiled(const char* name, int tflops) {
  return {name,          kernel_handle(gemm_in_registers<T, Tile>).address(),
          Tile::rows,    Tile::columns,
          Tile::threads, sizeof(register_stages<T, Tile>),
          oldest_sm,     gemm_needs::nothing,
          tflops,        submit_job<T>};
}

// No block takes more than 32K registers, which is all that a Jetson Nano gives one.
using square_tile = register_tile<128, 128, 8, 8, 8, 2>;
using narrow_tile = register_tile<128, 64, 16, 8, 8, 2>;
using small_tile = register_tile<64, 32, 16, 4, 4, 4>;

}  // namespace

/// The 16-bit types, on a GPU without tensor cores for them.
template <class T>
gemm_variants<T> register_tiled_variants() {
  return {tiled<T, narrow_tile>("gemm_registers_128x64", 44)};
}

template <>
gemm_variants<float> register_tiled_variants() {
  return {tiled<float, square_tile>("gemm_registers_128x128", 49),
          tiled<float, narrow_tile>("gemm_registers_128x64", 48),
          tiled<float, small_tile>("gemm_registers_64x32", 36)};
}

template <>
gemm_variants<double> register_tiled_variants() {
  return {tiled<double, register_tile<128, 64, 4, 8, 8, 2>>("gemm_registers_128x64", 21),
          tiled<double, register_tile<64, 32, 8, 4, 4, 4>>("gemm_registers_64x32", 20)};
}

template gemm_variants<__half> register_tiled_variants();
#if LAUNCHFIT_HAS_BFLOAT16
template gemm_variants<__nv_bfloat16> register_tiled_variants();
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
