// What the launch modes ask of the GPU and of the grid.
#pragma once

#include <cstdint>
#include <launchfit/model/rules.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The most that every GPU with clusters runs.
constexpr int most_blocks_per_cluster = 8;

/// The part of a live GPU that a stream has, which in a green context is not all of it.
struct stream_capacity {
  int sm_count;
  /// A cluster needs SMs that are near each other, and only the driver knows which are.
  std::int64_t (*blocks_in_clusters)(const stream_capacity& self, const decision& shape,
                                     dims cluster);
};

/// The `need` of obstacle::missing_mode.
enum class missing_mode { cooperative, cluster, programmatic_dependency, cooperative_clusters };

inline bool has_modes(const kernel_fit& fit, const request& work) {
  return work.modes.any() || fit.needs_cluster;
}

/// Those that the work asks for, with the clusters that the kernel was compiled for.
inline launch_modes modes_of(const kernel_fit& fit, const request& work) {
  launch_modes modes = work.modes;
  if (!modes.has_cluster()) modes.cluster = fit.kernel.cluster;
  return modes;
}

/// What stops the modes whatever the shape.
LAUNCHFIT_COLD inline obstacle check_modes(const kernel_fit& fit, const request& work,
                                           const stream_capacity* stream) {
  const auto missing = [](missing_mode mode) {
    return obstacle{obstacle::missing_mode, 0, static_cast<int>(mode)};
  };
  const launch_modes modes = modes_of(fit, work);
  const bool from_hopper = fit.gpu.sm >= 90 && fit.has_launch_attributes;
  if (modes.cooperative && fit.gpu.cooperative_launch != support::yes) {
    return missing(missing_mode::cooperative);
  }
  if (modes.programmatic_dependency && !from_hopper) {
    return missing(missing_mode::programmatic_dependency);
  }
  if (!modes.has_cluster()) return {fit.needs_cluster ? obstacle::cluster_size : obstacle::none};

  if (!from_hopper) return missing(missing_mode::cluster);
  if (modes.cooperative && stream == nullptr) return missing(missing_mode::cooperative_clusters);
  const bool contradicts = fit.kernel.cluster.x != 0 && modes.cluster != fit.kernel.cluster;
  const bool too_large = modes.cluster.count() > most_blocks_per_cluster;
  return {contradicts || too_large ? obstacle::cluster_size : obstacle::none};
}

/// Makes one axis of the grid whole clusters of `step` blocks.
inline obstacle round_to_clusters(const request& work, int axis, std::int64_t block,
                                  std::int64_t step, std::int64_t& blocks) {
  if (blocks % step == 0) return {};
  if (!work.counts_items_on(axis)) return {obstacle::partial_cluster, axis, blocks};
  blocks =
      may_shrink(work, axis) && blocks > step ? blocks - blocks % step : round_up(blocks, step);
  if (blocks > most_grid_blocks_on(axis)) return {obstacle::grid_axis, axis, blocks};
  const bool wraps = !work.wide_index && blocks * block > int_index_range - work.size[axis];
  return wraps ? obstacle{obstacle::index_range, axis, blocks * block} : obstacle{};
}

/// Fits the grid of a shape that would launch plainly to its modes.
LAUNCHFIT_COLD inline decision apply_modes(const kernel_fit& fit, const request& work,
                                           const stream_capacity* stream, decision shape) {
  const launch_modes modes = modes_of(fit, work);
  const extents step = modes.has_cluster() ? extents(modes.cluster) : extents();
  std::int64_t grid[3] = {shape.grid.x, shape.grid.y, shape.grid.z};
  for (int axis = 0; axis < 3; ++axis) {
    shape.refused =
        round_to_clusters(work, axis, extents(shape.block)[axis], step[axis], grid[axis]);
    if (shape.refused) return shape;
  }
  shape.grid = narrow({grid[0], grid[1], grid[2]});
  if (!modes.cooperative) return shape;

  const int sms = stream != nullptr ? stream->sm_count : fit.gpu.sm_count;
  std::int64_t room = std::int64_t{shape.blocks_per_sm} * sms;
  if (modes.has_cluster() && stream != nullptr) {
    room = smaller(room, stream->blocks_in_clusters(*stream, shape, modes.cluster));
  }
  for (int axis = 2; axis >= 0; --axis) {
    if (!may_shrink(work, axis)) continue;
    const std::int64_t spare = room / (grid[(axis + 1) % 3] * grid[(axis + 2) % 3]);
    grid[axis] = larger(step[axis], smaller(grid[axis], spare - spare % step[axis]));
  }
  shape.grid = narrow({grid[0], grid[1], grid[2]});
  if (shape.grid.count() > room)
    shape.refused = {obstacle::residency, sms, shape.grid.count(), room};
  return shape;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
