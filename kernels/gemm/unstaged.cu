// The kernels that read global memory straight into registers.
#include "kernels/gemm/split_k.hpp"
#include "kernels/gemm/tiny.hpp"
#include "kernels/gemm/variant.hpp"
#include "kernels/gemm/vectors.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

template <class T, int Vectors>
gemm_variant<T> with_vectors(gemm_label label, gemm_speed speed) {
  return {label,
          kernel_handle(gemm_with_vectors<T, Vectors>).address(),
          gemm_scheme::vectors,
          {1, Vectors, 1},
          vector_threads,
          sizeof(vector_memory<T, Vectors>),
          resident_vector_blocks<Vectors>,
          oldest_sm,
          gemm_needs::nothing,
          speed,
          submit_job<T>};
}

template <class T, int Side>
gemm_variant<T> by_threads(gemm_label label, gemm_speed speed) {
  return {label,
          kernel_handle(gemm_of_tiny<T, Side>).address(),
          gemm_scheme::threads,
          {Side, Side, 1},
          tiny_threads,
          0,
          8,
          oldest_sm,
          gemm_needs::nothing,
          speed,
          submit_job<T>};
}

template <class T>
gemm_speed by_size(gemm_speed of_16_bits, gemm_speed of_float, gemm_speed of_double) {
  return sizeof(T) == 2 ? of_16_bits : sizeof(T) == 4 ? of_float : of_double;
}

}  // namespace

template <class T>
gemm_variants<T> unstaged_variants() {
  return {with_vectors<T, 1>({20, "gemm_vectors_1"},
                             by_size<T>({8.7, 5.4, 1.5}, {6.1, 2.7, 1.7}, {3.4, 1, 3.5})),
          with_vectors<T, 8>({21, "gemm_vectors_8"},
                             by_size<T>({29.5, 19.4, 2.7}, {32, 11.7, 2.9}, {9.9, 5.1, 3.7})),
          by_threads<T, 2>({22, "gemm_tiny"},
                           by_size<T>({10, 1.2, 2.3}, {3.8, 1.6, 1.9}, {1.9, 0.7, 1}))};
}

template <class T>
status add_splits(const gemm_job<T>& job, int sm_count, cudaStream_t stream) {
  // Few sums with many splits need more lanes each, to keep the GPU's loads in flight.
  const std::int64_t runs = job.partials_per_split() / pack_width<real_of<T>>;
  int ways_log2 = 0;
  while (ways_log2 < 4 && 4 << ways_log2 < job.splits && runs << ways_log2 < 512 * sm_count)
    ++ways_log2;
  const work what =
      cover(round_up<std::int64_t>(runs << ways_log2, warp_size)).named("gemm_add_splits");
  return launch_overlapped(gemm_add_splits<T>, what, stream, job, ways_log2);
}

#define LAUNCHFIT_INSTANTIATE(T)                 \
  template gemm_variants<T> unstaged_variants(); \
  template status add_splits(const gemm_job<T>&, int, cudaStream_t);
LAUNCHFIT_FOR_EACH_ELEMENT_TYPE(LAUNCHFIT_INSTANTIATE)
#undef LAUNCHFIT_INSTANTIATE

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
