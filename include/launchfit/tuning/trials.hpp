// The shapes that `verify` runs. Each differs from those before it in one way, so the first to fail
// names the freedom that the kernel cannot give.
#pragma once

#include <algorithm>
#include <launchfit/model/planner.hpp>
#include <tuple>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct trial {
  enum kind_type {
    first,
    repeat,
    spare_blocks,
    larger_block,
    other_layout,
    warp_multiple,
    small_grid
  };

  kind_type kind;
  decision shape;
};

/// Every permitted block that fits, mildest first. Strided work gets a thread per item if it can.
inline std::vector<decision> fitting_shapes(const kernel_fit& fit, const request& work,
                                            const stream_capacity* stream) {
  request covering = work;
  if (work.kind == work_kind::strided) covering.kind = work_kind::cover;
  std::vector<decision> shapes;
  const auto add = [&](const extents& block) {
    decision shape = try_block(fit, covering, block, stream);
    if (shape.refused) shape = try_block(fit, work, block, stream);
    if (!shape.refused) shapes.push_back(shape);
  };
  for_each_permitted_block(fit, work, add);

  const auto rank = [&](const decision& shape) {
    const dims block = shape.block;
    const auto chosen = static_cast<int>(block.count() / larger<std::int64_t>(work.block.x, 1));
    return std::make_tuple(!is_power_of_two(chosen), block.count(), block.z, block.y);
  };
  std::sort(shapes.begin(), shapes.end(),
            [&](const decision& a, const decision& b) { return rank(a) < rank(b); });
  return shapes;
}

/// `shape` with `resize(clusters)` clusters, or blocks, along one axis of its grid.
template <class Resize>
decision resized(decision shape, const launch_modes& modes, int axis, Resize resize) {
  unsigned& blocks = axis == 0 ? shape.grid.x : axis == 1 ? shape.grid.y : shape.grid.z;
  const auto step = static_cast<unsigned>(modes.has_cluster() ? extents(modes.cluster)[axis] : 1);
  blocks = step * larger(1U, resize(blocks / step));
  return shape;
}

inline std::vector<trial> trials_for(const kernel_fit& fit, const request& work,
                                     const stream_capacity* stream) {
  const std::vector<decision> shapes = fitting_shapes(fit, work, stream);
  if (shapes.empty()) return {};
  const decision& mildest = shapes.front();
  const launch_modes modes = modes_of(fit, work);
  std::vector<trial> trials{{trial::first, mildest}, {trial::repeat, mildest}};
  const auto add_grid = [&](trial::kind_type kind, const decision& shape) {
    if (shape.grid != trials.back().shape.grid || shape.block != trials.back().shape.block)
      trials.push_back({kind, shape});
  };

  // A count that every block divides would hide a missing bounds check.
  for (int axis = 0; work.counts_items_on(axis); ++axis) {
    add_grid(trial::spare_blocks,
             resized(mildest, modes, axis, [](unsigned all) { return all + 1; }));
  }
  for (std::size_t i = 1; i < shapes.size(); ++i) {
    const std::int64_t threads = shapes[i].block.count();
    const bool doubled =
        is_power_of_two(static_cast<int>(threads / larger<std::int64_t>(work.block.x, 1)));
    const bool larger_block = threads > shapes[i - 1].block.count();
    trials.push_back({!doubled       ? trial::warp_multiple
                      : larger_block ? trial::larger_block
                                     : trial::other_layout,
                      shapes[i]});
  }
  // One block short comes first: a loop that goes astray then stays within the guards.
  for (int axis = 0; may_shrink(work, axis); ++axis) {
    add_grid(trial::small_grid,
             resized(mildest, modes, axis, [](unsigned all) { return all - 1; }));
    for (const unsigned few : {3U, 1U}) {
      add_grid(trial::small_grid, resized(shapes.back(), modes, axis,
                                          [&](unsigned all) { return smaller(all, few); }));
    }
  }
  return trials;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
