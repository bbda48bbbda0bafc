// The shapes that `verify` runs. Each differs from those before it in one way, so the first to fail
// names the freedom that the kernel cannot give.
#pragma once

#include <algorithm>
#include <launchfit/planner/choose.hpp>
#include <tuple>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct trial {
  enum kind_type {
    original,
    first,
    repeat,
    spare_blocks,
    larger_block,
    other_layout,
    warp_multiple,
    small_grid,
    smaller_split
  };

  kind_type kind;
  decision shape;
};

/// The threads on the axes that the planner chooses.
inline int chosen_threads(const launch_request& request, dims block) {
  return static_cast<int>(larger<std::int64_t>(block.count() / fixed_threads(request.block), 1));
}

/// Every permitted block that fits, mildest first: the smallest, or for a split the largest.
/// Strided work gets a thread per item if it can.
inline std::vector<decision> fitting_shapes(const kernel_fit& fit, const launch_request& request,
                                            const driver_answers* driver) {
  launch_request covering = request;
  if (request.kind == work_kind::strided) covering.kind = work_kind::cover;
  std::vector<decision> shapes;
  const auto add = [&](const extents& block) {
    decision shape = shape_with_block(fit, covering, driver, block);
    if (shape.refused) shape = shape_with_block(fit, request, driver, block);
    if (!shape.refused) shapes.push_back(shape);
  };
  for_each_permitted_block(fit, request, add);

  const auto rank = [&](const decision& shape) {
    const dims block = shape.block;
    const bool is_split = request.kind == work_kind::split;
    return std::make_tuple(!is_split && !is_power_of_two(chosen_threads(request, block)),
                           is_split ? -block.count() : block.count(), block.z, block.y);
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

inline std::vector<trial> trials_for(const kernel_fit& fit, const launch_request& request,
                                     const driver_answers* driver) {
  const std::vector<decision> shapes = fitting_shapes(fit, request, driver);
  if (shapes.empty()) return {};
  const decision& mildest = shapes.front();
  const launch_modes modes = modes_of(fit, request);
  std::vector<trial> trials{{trial::first, mildest}, {trial::repeat, mildest}};
  const auto add_grid = [&](trial::kind_type kind, const decision& shape) {
    if (shape.grid != trials.back().shape.grid || shape.block != trials.back().shape.block)
      trials.push_back({kind, shape});
  };

  // A count that every block divides would hide a missing bounds check.
  for (int axis = 0; request.counts_items_on(axis); ++axis) {
    add_grid(trial::spare_blocks,
             resized(mildest, modes, axis, [](unsigned all) { return all + 1; }));
  }
  for (std::size_t i = 1; i < shapes.size(); ++i) {
    const std::int64_t threads = shapes[i].block.count();
    const bool doubled = is_power_of_two(chosen_threads(request, shapes[i].block));
    const bool larger_block = threads > shapes[i - 1].block.count();
    trials.push_back({request.kind == work_kind::split ? trial::smaller_split
                      : !doubled                       ? trial::warp_multiple
                      : larger_block                   ? trial::larger_block
                                                       : trial::other_layout,
                      shapes[i]});
  }
  // One block short comes first: a loop that goes astray then stays within the guards.
  for (int axis = 0; may_shrink(request, axis); ++axis) {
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
