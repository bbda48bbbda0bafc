// What the launch modes ask of the GPU and of the grid.
#pragma once

#include <cstdint>
#include <launchfit/planner/rules.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The most that every GPU with clusters runs.
constexpr int max_portable_cluster_blocks = 8;

/// What only the driver knows, and may change between launches. It is asked only about launch
/// modes.
class driver_answers {
 public:
  /// Those that the stream has, which in a green context are not all.
  virtual int sm_count() const = 0;
  /// A cache preference or a carve-out leaves an SM less shared memory than it has.
  virtual int blocks_per_sm(const decision& shape) const = 0;
  virtual int max_cluster_blocks() const = 0;
  /// A cluster needs SMs that are near each other.
  virtual std::int64_t blocks_in_clusters(const decision& shape, dims cluster) const = 0;

 protected:
  ~driver_answers() = default;
};

/// The `need` of obstacle::missing_mode.
enum class missing_mode { cooperative, cluster, programmatic_dependency, cooperative_clusters };

inline bool has_modes(const kernel_fit& fit, const launch_request& request) {
  return request.modes.any() || fit.needs_cluster;
}

/// Those that the work asks for, with the clusters that the kernel was compiled for.
inline launch_modes modes_of(const kernel_fit& fit, const launch_request& request) {
  launch_modes modes = request.modes;
  if (!modes.has_cluster()) modes.cluster = fit.kernel.cluster;
  return modes;
}

/// What stops the modes whatever the shape.
LAUNCHFIT_COLD inline obstacle check_modes(const kernel_fit& fit, const launch_request& request,
                                           const driver_answers* driver) {
  const auto missing = [](missing_mode mode) {
    return obstacle{obstacle::missing_mode, 0, static_cast<int>(mode)};
  };
  const launch_modes modes = modes_of(fit, request);
  const bool from_hopper = fit.gpu.sm >= 90 && fit.has_launch_attributes;
  if (modes.cooperative && fit.gpu.cooperative_launch != support::yes) {
    return missing(missing_mode::cooperative);
  }
  if (modes.programmatic_dependency && !from_hopper) {
    return missing(missing_mode::programmatic_dependency);
  }
  if (!modes.has_cluster()) return {fit.needs_cluster ? obstacle::cluster_size : obstacle::none};

  if (!from_hopper) return missing(missing_mode::cluster);
  if (modes.cooperative && driver == nullptr) return missing(missing_mode::cooperative_clusters);
  if (fit.kernel.cluster.x != 0 && modes.cluster != fit.kernel.cluster)
    return {obstacle::cluster_size};
  if (modes.cluster.count() <= fit.kernel.max_cluster_blocks) return {};
  // The program may have allowed non-portable sizes since the kernel was first read.
  const int most = driver != nullptr ? driver->max_cluster_blocks() : fit.kernel.max_cluster_blocks;
  return modes.cluster.count() <= most ? obstacle{} : obstacle{obstacle::cluster_size, 0, 0, most};
}

/// Makes one axis of the grid whole clusters of `step` blocks.
inline obstacle round_to_clusters(const launch_request& request, int axis, std::int64_t block,
                                  std::int64_t step, std::int64_t& blocks) {
  if (blocks % step == 0) return {};
  if (!request.counts_items_on(axis)) return {obstacle::partial_cluster, axis, blocks};
  blocks =
      may_shrink(request, axis) && blocks > step ? blocks - blocks % step : round_up(blocks, step);
  if (blocks > max_grid_blocks_on(axis)) return {obstacle::grid_axis, axis, blocks};
  const bool wraps = !request.wide_index && blocks * block > int_index_range - request.size[axis];
  return wraps ? obstacle{obstacle::index_range, axis, blocks * block} : obstacle{};
}

/// Fits the grid of a shape that would launch plainly to its modes.
LAUNCHFIT_COLD inline decision apply_modes(const kernel_fit& fit, const launch_request& request,
                                           const driver_answers* driver, decision shape) {
  const launch_modes modes = modes_of(fit, request);
  const extents step = modes.has_cluster() ? extents(modes.cluster) : extents();
  std::int64_t grid[3] = {shape.grid.x, shape.grid.y, shape.grid.z};
  for (int axis = 0; axis < 3; ++axis) {
    shape.refused =
        round_to_clusters(request, axis, extents(shape.block)[axis], step[axis], grid[axis]);
    if (shape.refused) return shape;
  }
  shape.grid = narrow({grid[0], grid[1], grid[2]});
  const bool needs_room = modes.cooperative || modes.cluster.count() > max_portable_cluster_blocks;
  std::int64_t room = needs_room && modes.has_cluster() && driver != nullptr
                          ? driver->blocks_in_clusters(shape, modes.cluster)
                          : INT64_MAX;
  if (!modes.cooperative) {
    if (room == 0) shape.refused = {obstacle::cluster_room};
    return shape;
  }

  if (driver != nullptr) shape.blocks_per_sm = driver->blocks_per_sm(shape);
  const int sms = driver != nullptr ? driver->sm_count() : fit.gpu.sm_count;
  room = smaller(room, std::int64_t{shape.blocks_per_sm} * sms);
  for (int axis = 2; axis >= 0; --axis) {
    if (!may_shrink(request, axis)) continue;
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
