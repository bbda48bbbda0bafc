// How a kernel with a baked-in block size migrates: compile it for a few sizes, pin each variant's
// block to its size, and let first_fit take the largest that this GPU can launch.
#include <launchfit/kernels/reduce.hpp>
#include <launchfit/launchfit.hpp>

#include "kernels/reduce/block_kernels.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

status refuse(std::initializer_list<text_piece> why) {
  return {reason::invalid_argument, text(why)};
}

template <class T, int Threads>
auto sum_variant(std::int64_t count) {
  const auto batches = larger<std::int64_t>(1, ceil_div<std::int64_t>(count, sum_unroll));
  return variant(sum_by_block<T, Threads>, strided(batches).block(Threads).wide_index());
}

/// The planned launch of at most `most_blocks` blocks. 128 threads fit any kernel on any GPU.
template <class T>
auto plan_sum(std::int64_t count, unsigned most_blocks) {
  auto found = try_first_fit({sum_variant<T, 512>(count), sum_variant<T, 128>(count)});
  if (!found.ok()) return found;
  auto choice = *found;
  // The work is strided, so a smaller grid is as right. A wave or less leaves no tail.
  const auto wave = static_cast<unsigned>(choice.plan.blocks_per_sm * choice.plan.gpu.sm_count);
  choice.plan.grid.x = smaller(choice.plan.grid.x, smaller(wave, most_blocks));
  return decltype(found)(choice);
}

/// The bound makes first_fit pass over a block that has more threads than is useful.
template <class T, int Threads>
auto softmax_variant(std::int64_t rows, std::int64_t useful_threads) {
  return variant(softmax_by_block<T, Threads>,
                 blocks(rows).block(Threads).max_block(useful_threads));
}

}  // namespace

template <class T>
status reduce_library<T>::sum(const T* input, std::int64_t count, real_of<T>* total,
                              real_of<T>* workspace, cudaStream_t stream) {
  if (count < 0) return refuse({"sum: count is ", count, ", and must not be negative."});
  if (input == nullptr && count > 0) return refuse({"sum: input is null."});
  if (total == nullptr) return refuse({"sum: total is null."});
  if (workspace == nullptr) return refuse({"sum: workspace is null."});

  auto first = plan_sum<T>(count, sum_workspace_size);
  if (!first.ok()) return {std::move(first)};
  const unsigned partials = first->plan.grid.x;
  if (partials == 1) return try_launch(first->kernel, first->plan, stream, input, count, total);

  auto second = plan_sum<real_of<T>>(partials, 1);
  if (!second.ok()) return {std::move(second)};
  status launched = try_launch(first->kernel, first->plan, stream, input, count, workspace);
  if (!launched.ok()) return launched;
  return try_launch(second->kernel, second->plan, stream, workspace, partials, total);
}

template <class T>
status reduce_library<T>::softmax_rows(const T* input, T* output, std::int64_t rows,
                                       std::int64_t columns, cudaStream_t stream) {
  if (rows < 0) return refuse({"softmax_rows: rows is ", rows, ", and must not be negative."});
  if (columns < 0)
    return refuse({"softmax_rows: columns is ", columns, ", and must not be negative."});
  if (rows == 0 || columns == 0) return {};
  if (input == nullptr) return refuse({"softmax_rows: input is null."});
  if (output == nullptr) return refuse({"softmax_rows: output is null."});

  // Several elements per thread pay for the block's reduction.
  const auto useful = larger<std::int64_t>(32, columns / 8);
  auto choice =
      try_first_fit({softmax_variant<T, 1024>(rows, useful), softmax_variant<T, 512>(rows, useful),
                     softmax_variant<T, 128>(rows, useful), softmax_variant<T, 32>(rows, useful)});
  if (!choice.ok()) return {std::move(choice)};
  return try_launch(choice->kernel, choice->plan, stream, input, output, columns);
}

template struct reduce_library<float>;
template struct reduce_library<double>;
template struct reduce_library<__half>;
template struct reduce_library<__nv_bfloat16>;

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
