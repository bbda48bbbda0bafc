#include "kernels/gemm/register_tiled.hpp"
#include "kernels/gemm/variant.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

template <class T, class Tile>
gemm_variant<T> tiled(const char* name, int rate) {
  return {name,          kernel_handle(gemm_in_registers<T, Tile>).address(),
          Tile::rows,    Tile::columns,
          Tile::threads, sizeof(register_stages<T, Tile>),
          Tile::sm,      gemm_needs::nothing,
          rate,          submit_job<T>};
}

// The widest needs 64K registers in a block. Compiled for a GPU that has 32K, it would spill until
// it fit, so it exists only from sm_70 on.
using wide_tile = register_tile<256, 128, 8, 16, 8, 1, 70>;
using square_tile = register_tile<128, 128, 8, 8, 8, 2>;
using narrow_tile = register_tile<128, 64, 16, 8, 8, 2>;
using small_tile = register_tile<64, 32, 16, 4, 4, 4>;

}  // namespace

/// The 16-bit types, on a GPU without tensor cores for them.
template <class T>
gemm_variants<T> register_tiled_variants() {
  return {tiled<T, narrow_tile>("gemm_registers_128x64", 80)};
}

template <>
gemm_variants<float> register_tiled_variants() {
  return {tiled<float, wide_tile>("gemm_registers_256x128", 100),
          tiled<float, square_tile>("gemm_registers_128x128", 95),
          tiled<float, narrow_tile>("gemm_registers_128x64", 85),
          tiled<float, small_tile>("gemm_registers_64x32", 50)};
}

template <>
gemm_variants<double> register_tiled_variants() {
  return {tiled<double, register_tile<128, 64, 4, 8, 8, 2>>("gemm_registers_128x64", 50),
          tiled<double, register_tile<64, 32, 8, 4, 4, 4>>("gemm_registers_64x32", 30)};
}

template gemm_variants<__half> register_tiled_variants();
#if LAUNCHFIT_HAS_BFLOAT16
template gemm_variants<__nv_bfloat16> register_tiled_variants();
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
