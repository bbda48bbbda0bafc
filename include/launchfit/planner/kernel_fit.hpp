// One kernel on one GPU: all that the planner needs, worked out once.
#pragma once

#include <cstdint>
#include <launchfit/model/occupancy.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct kernel_fit {
  device_limits gpu;
  kernel_resources kernel;
  const char* name = "The kernel";

  /// The largest block that launches without dynamic shared memory, or 0.
  int max_threads = 0;

  /// Whether it has __cluster_dims__, with sizes or without.
  bool needs_cluster = false;
  /// Whether the CUDA toolkit can ask for clusters and programmatic dependencies.
  bool has_launch_attributes = true;

  /// What each thread's stack may take. The driver sets one aside for every thread that the GPU can
  /// hold, whatever the grid, so on a live GPU its memory may be the limit.
  std::int64_t stack_room = max_stack_bytes;

  /// Whether its registers and launch bounds are all that narrow the choice of a block.
  bool is_ordinary = false;

  /// Resident blocks per SM without dynamic shared memory, by the block's warps. The model fills
  /// it for a profile, and the occupancy API for a live GPU.
  std::uint8_t blocks_by_warps[max_warps_per_block + 1] = {};

  bool has_room_for_static_shared() const {
    return kernel.static_shared <= max_static_shared_bytes(gpu) &&
           blocks_by_shared(gpu, kernel.static_shared) > 0;
  }
  bool has_room_for_stack() const { return kernel.stack_bytes <= stack_room; }

  /// To be called once the other fields are set.
  void classify() {
    is_ordinary = max_threads >= warp_size && !needs_cluster && kernel.required_block.x == 0 &&
                  has_room_for_stack();
  }

  /// For a block of 1 to `max_threads` threads. Dynamic shared memory can change on every call, so
  /// its share is computed here: no table could hold it, and asking the driver would cost 90 ns.
  int resident_blocks(int threads, std::int64_t dynamic_shared_bytes) const {
    const int blocks = blocks_by_warps[warps_in(threads)];
    if (dynamic_shared_bytes == 0) return blocks;
    const std::int64_t shared = saturating_add(kernel.static_shared, dynamic_shared_bytes);
    const bool room_for_all =
        shared <= gpu.shared_bytes_opt_in &&
        std::int64_t{blocks} * shared_bytes_allocated(gpu, static_cast<int>(shared)) <=
            gpu.shared_bytes_per_sm;
    return room_for_all ? blocks : blocks_by_shared(gpu, shared);
  }
};

/// `occupancy(threads)` gives the resident blocks per SM, for sizes within the launch bounds.
template <class Occupancy>
LAUNCHFIT_COLD kernel_fit tabulate_fit(const device_limits& gpu, const kernel_resources& kernel,
                                       Occupancy occupancy) {
  kernel_fit fit;
  fit.gpu = gpu;
  fit.kernel = kernel;
  fit.needs_cluster = kernel.cluster.x != 0;
  const int bound = smaller(kernel.max_threads, gpu.max_threads_per_block);
  for (int warps = 1; warps <= warps_in(bound); ++warps) {
    const int threads = smaller(warps * warp_size, bound);
    const int blocks = occupancy(threads);
    if (blocks <= 0) break;
    fit.blocks_by_warps[warps] = static_cast<std::uint8_t>(smaller(blocks, UINT8_MAX));
    fit.max_threads = threads;
  }
  fit.classify();
  return fit;
}

inline kernel_fit modelled_fit(const device_limits& gpu, const kernel_resources& kernel) {
  return tabulate_fit(gpu, kernel,
                      [&](int threads) { return blocks_per_sm(gpu, kernel, threads); });
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
