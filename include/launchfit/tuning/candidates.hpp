// The shapes that `tune` times.
#pragma once

#include <launchfit/planner/choose.hpp>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct candidate {
  tuned_choice choice;
  decision shape;
};

/// The policy's shape and then every other permitted block that fits. Strided work gets each with a
/// thread per item, and with grids in steps of a half or a third, from half a block per SM to 256
/// waves. Empty if nothing fits.
inline std::vector<candidate> candidates_for(const kernel_fit& fit, const launch_request& request,
                                             const driver_answers* driver) {
  const decision untuned = choose_shape(fit, request, driver);
  if (untuned.refused) return {};
  const bool strided = request.kind == work_kind::strided;
  std::vector<candidate> all{{choice_of(fit, request, driver, untuned), untuned}};

  const auto add_block = [&](const extents& block) {
    const decision largest = shape_with_block(fit, request, driver, block, any_blocks);
    if (largest.refused) return;
    dims last_grid{0, 0, 0};
    const auto add = [&](std::int64_t max_blocks) {
      const tuned_choice choice{largest.block, max_blocks};
      const decision shape = shape_with_block(fit, request, driver, block, max_blocks);
      const bool is_untuned = shape.block == untuned.block && shape.grid == untuned.grid;
      if (!shape.refused && !is_untuned && shape.grid != last_grid) all.push_back({choice, shape});
      last_grid = shape.grid;
    };
    add(any_blocks);
    const std::int64_t wave = std::int64_t{largest.blocks_per_sm} * fit.gpu.sm_count;
    for (int halvings = 0; strided && halvings <= 14; ++halvings) {
      for (const std::int64_t most : {(256 * wave) >> halvings, (192 * wave) >> halvings}) {
        if (2 * most >= fit.gpu.sm_count && most > 0 && most < largest.grid.count()) add(most);
      }
    }
  };
  for_each_permitted_block(fit, request, add_block);
  return all;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
