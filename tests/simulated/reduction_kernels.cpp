#include "tests/simulated/builtins.hpp"
#include "tests/simulated/kernels.hpp"

// NOLINTBEGIN(bugprone-suspicious-include): they are compiled here as C++.
#include "kernels/reduce/softmax.cu"
#include "kernels/reduce/sum.cu"
// NOLINTEND(bugprone-suspicious-include)

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

template <class T>
void add_reductions() {
  simulated::add_kernels(1024, sum_by_block<T, 512>, sum_by_block<T, 128>, softmax_of_short_rows<T>,
                         softmax_by_lanes<T, 1, 4>, softmax_by_lanes<T, 2, 2>,
                         softmax_by_lanes<T, 4, 1>, softmax_by_blocks<T, chunks_per_thread>);
  // A cooperative grid's threads each need a stack at once.
  simulated::add_kernels(256, softmax_in_passes<T>);
}

const bool are_added = (add_reductions<double>(), add_reductions<float>(), add_reductions<__half>(),
                        add_reductions<__nv_bfloat16>(), true);

}  // namespace
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
