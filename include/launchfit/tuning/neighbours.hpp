// The shapes that are one step from another. Speed mostly changes smoothly from step to step.
#pragma once

#include <launchfit/planner/choose.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

class neighbourhood {
 public:
  /// The steps there are, of which the likeliest to gain come first.
  static constexpr int steps = 12;

  neighbourhood(const kernel_fit& fit, const launch_request& request, const driver_answers* driver)
      : fit_(fit), request_(request), driver_(driver) {}

  /// The launch that a choice gives. It `is_tuned` only if the work permits it, and it fits.
  decision shape_of(const tuned_choice& choice) const {
    return choose_in_full(fit_, request_, driver_, &choice);
  }

  /// Takes one step from `choice`. Returns false if that leads to no launch.
  LAUNCHFIT_COLD bool step(int which, tuned_choice& choice) const {
    // Each doubles (1) or halves (-1) the block's x, y and z, and the threads of a strided grid.
    // The last two go straight to one wave, and to a thread per item.
    const signed char table[steps][4] = {{0, 0, 0, 1},
                                         {0, 0, 0, -1},
                                         {-1, 1, 0, 0},
                                         {0, 1, 0, 0},
                                         {0, -1, 0, 0},
                                         {1, -1, 0, 0},
                                         {1, 0, 0, 0},
                                         {-1, 0, 0, 0},
                                         {0, 0, 1, 0},
                                         {0, 0, -1, 0},
                                         {},
                                         {}};
    const auto scaled = [](std::int64_t size, int way) { return (size << (1 + way)) / 2; };
    const signed char* const ways = table[which];
    const dims before = choice.block;
    const std::int64_t threads = shape_of(choice).grid.count() * before.count();
    choice.block =
        narrow({scaled(before.x, ways[0]), scaled(before.y, ways[1]), scaled(before.z, ways[2])});

    const decision whole = shape_of({choice.block, any_blocks});
    if (!whole.is_tuned) return false;
    if (request_.kind != work_kind::strided) return true;
    const std::int64_t blocks =
        which == steps - 2   ? std::int64_t{whole.blocks_per_sm} * fit_.gpu.sm_count
        : which == steps - 1 ? any_blocks
                             : scaled(threads, ways[3]) / choice.block.count();
    choice.max_blocks = blocks < whole.grid.count() ? blocks : any_blocks;
    return blocks > 0 && shape_of(choice).is_tuned;
  }

 private:
  const kernel_fit& fit_;
  const launch_request& request_;
  const driver_answers* driver_;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
