// The shapes that are one step from another. Speed mostly changes smoothly from step to step, but
// strided work has gains that need another block and another grid at once.
#pragma once

#include <launchfit/planner/choose.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

class neighbourhood {
 public:
  /// The steps there are, of which the likeliest to gain come first.
  static constexpr int steps = 14;

  neighbourhood(const kernel_fit& fit, const launch_request& request, const driver_answers* driver)
      : fit_(fit), request_(request), driver_(driver) {}

  /// The launch that a choice gives. It `is_tuned` only if the work permits it, and it fits.
  decision shape_of(const tuned_choice& choice) const {
    return choose_in_full(fit_, request_, driver_, &choice);
  }

  /// Takes one step from `choice`. Returns false if that leads to no launch.
  LAUNCHFIT_COLD bool step(int which, tuned_choice& choice) const {
    // How often the block's x, y and z are doubled or halved, and what becomes of a strided grid.
    struct move {
      signed char x, y, z;
      grid_move grid;
    };
    constexpr signed char most = 10;
    const move table[steps] = {
        {most, 0, 0, one_wave},  // For cheap items, whose threads take longer to start than to run.
        {-2, 0, 0, thread_per_item},  // For uneven ones, which the GPU then shares out itself.
        {0, 0, 0, more_threads},     {0, 0, 0, fewer_threads}, {-1, 1, 0, same_threads},
        {0, 1, 0, same_threads},     {0, -1, 0, same_threads}, {1, -1, 0, same_threads},
        {1, 0, 0, same_threads},     {-1, 0, 0, same_threads}, {0, 0, 1, same_threads},
        {0, 0, -1, same_threads},    {0, 0, 0, one_wave},      {0, 0, 0, thread_per_item}};
    const move& next = table[which];
    const bool is_strided = request_.kind == work_kind::strided;
    if (!is_strided && next.grid != same_threads) return false;

    const dims before = choice.block;
    const std::int64_t threads = shape_of(choice).grid.count() * before.count();
    const auto scaled = [](std::int64_t size, int doublings) {
      return (size << (2 + doublings)) / 4;
    };
    const std::int64_t widest = floor_power_of_two(static_cast<int>(
        smaller<std::int64_t>(request_.max_threads, fit_.max_threads) / before.y / before.z));
    choice.block = narrow({next.x == most ? widest : scaled(before.x, next.x),
                           scaled(before.y, next.y), scaled(before.z, next.z)});

    const decision whole = shape_of({choice.block, any_blocks});
    if (!whole.is_tuned || !is_strided) return whole.is_tuned;
    const std::int64_t blocks =
        next.grid == one_wave          ? std::int64_t{whole.blocks_per_sm} * fit_.gpu.sm_count
        : next.grid == thread_per_item ? any_blocks
                                       : scaled(threads, next.grid) / choice.block.count();
    choice.max_blocks = blocks < whole.grid.count() ? blocks : any_blocks;
    return blocks > 0 && shape_of(choice).is_tuned;
  }

 private:
  enum grid_move : signed char {
    fewer_threads = -1,
    same_threads,
    more_threads,
    one_wave,
    thread_per_item
  };

  const kernel_fit& fit_;
  const launch_request& request_;
  const driver_answers* driver_;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
