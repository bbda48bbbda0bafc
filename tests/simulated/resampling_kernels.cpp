#include "tests/simulated/builtins.hpp"
#include "tests/simulated/kernels.hpp"

// Only nvcc gets this from launchfit.hpp.
#include <launchfit/device/for_each.hpp>

#include "kernels/upsample/upsample.cu"  // NOLINT(bugprone-suspicious-include): compiled as C++.

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

using simulated::add_kernels;

constexpr int slab_threads = (max_slab_warps + 1) * warp_size;

template <class T>
void add_for_every_type() {
  constexpr int width = pack_width<T>;
  add_kernels(128, upsample_forward<T, width, 1, packed_reader>, forward_kernel_for<T>(0),
              forward_kernel_for<T>(2), forward_kernel_for<T>(4),
              upsample_forward<T, width, 1, gathering_reader, shifting_writer>,
              upsample_forward<T, 1, 4, gathering_reader>, upsample_forward_planes<T>,
              upsample_forward_staged<T>, upsample_backward<T, width, 2, column_window>,
              upsample_backward<T, 1, 8, column_window>,
              upsample_backward<T, smaller(width, 4), 2, narrow_windows>);
  add_kernels(1024, upsample_backward_split<T, width, 2>, upsample_backward_split<T, 1, 8>,
              for_each_3d<copy_element<T>>, for_each_3d<forward_element<T>>,
              for_each_3d<backward_element<T>>);
}

template <class T>
void add_for_narrow_type() {
  add_for_every_type<T>();
  add_kernels(128, upsample_backward_staged<T, 1, 4>, upsample_backward_staged<T, pack_width<T>, 4>,
              upsample_backward_whole<T, 2>, upsample_backward_whole<T, 4>,
              upsample_backward_whole<T, 8>);
  add_kernels(slab_threads, upsample_slabs<T, backward_slab<T>>);
}

template <class T>
void add_for_16_bits() {
  add_for_narrow_type<T>();
  add_kernels(slab_threads, upsample_slabs<T, forward_slab<T>>);
}

const bool are_added = (add_for_every_type<double>(), add_for_narrow_type<float>(),
                        add_for_16_bits<__half>(), add_for_16_bits<__nv_bfloat16>(), true);

}  // namespace
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
