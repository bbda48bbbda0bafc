// How a kernel with a baked-in block size migrates: compile it for a few sizes, pin each variant's
// block to its size, and let first_fit take the largest that this GPU can launch.
#include <launchfit/kernels/reduce.hpp>
#include <launchfit/model/text.hpp>

#include "kernels/common/overlap.hpp"
#include "kernels/reduce/sum.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

template <class T, int Threads>
auto sum_variant(std::int64_t count) {
  const auto batches =
      larger<std::int64_t>(1, ceil_div<std::int64_t>(count, elements_per_batch<T>));
  return variant(sum_by_block<T, Threads>, strided(batches).block(Threads).wide_index());
}

/// The planned launch of at most `max_blocks` blocks. 128 threads fit any kernel on any GPU.
template <class T>
auto plan_sum(std::int64_t count, std::int64_t max_blocks) {
  auto found = try_first_fit({sum_variant<T, 512>(count), sum_variant<T, 128>(count)});
  if (!found.ok()) return found;
  auto choice = *found;
  // The work is strided, so any grid is as right. A second batch costs a block less than a second
  // kernel would. Whole waves leave no tail, and in a long sum several even out the SMs' speeds.
  const std::int64_t per_block = choice.plan.block.x * std::int64_t{elements_per_batch<T>};
  const std::int64_t wanted = count <= 2 * per_block ? 1 : ceil_div(count, per_block);
  const auto wave =
      smaller<std::int64_t>(max_blocks, choice.plan.blocks_per_sm * choice.plan.gpu.sm_count);
  const auto waves = larger<std::int64_t>(1, smaller(wanted / 8, max_blocks) / wave);
  choice.plan.grid.x = static_cast<unsigned>(smaller(wanted, waves * wave));
  choice.plan = overlapped(choice.plan);
  return decltype(found)(choice);
}

status refuse_sum(std::initializer_list<text_piece> why) {
  return {reason::invalid_argument, "sum: " + text(why) + "."};
}

}  // namespace

template <class T>
status run_sum(const T* input, std::int64_t count, real_of<T>* total, real_of<T>* workspace,
               cudaStream_t stream) {
  if (count < 0) return refuse_sum({"count is ", count, ", and must not be negative"});
  if (input == nullptr && count > 0) return refuse_sum({"input is null"});
  if (total == nullptr) return refuse_sum({"total is null"});
  if (workspace == nullptr) return refuse_sum({"workspace is null"});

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

#define LAUNCHFIT_INSTANTIATE(T) \
  template status run_sum(const T*, std::int64_t, real_of<T>*, real_of<T>*, cudaStream_t);
LAUNCHFIT_FOR_EACH_ELEMENT_TYPE(LAUNCHFIT_INSTANTIATE)
#undef LAUNCHFIT_INSTANTIATE

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
