// Every launch passes through here. One that is known to fit costs a count and a look at one word.
#include <algorithm>

#include "src/preload/cuda.hpp"
#include "src/preload/launch_attributes.hpp"
#include "src/preload/registry.hpp"
#include "src/preload/rescue.hpp"
#include "src/preload/session.hpp"

namespace preload {
namespace {

using launchfit::dims;

/// `submit(launch)` calls the driver. A launch is judged before that, since one that the driver
/// rejects also ends a graph capture.
template <class Submit>
cuda_result pass_on(const launch& asked, Submit submit) {
  count_launch();
  const std::uint64_t threads = std::uint64_t{asked.block.x} * asked.block.y * asked.block.z;
  reviewed_launch chosen =
      known_fits::has(asked.function, threads) ? reviewed_launch{asked} : review(asked, false);
  cuda_result result = chosen.refusal != CUDA_SUCCESS ? chosen.refusal : submit(chosen.to_submit);
  if (result == CUDA_SUCCESS) return result;

  // Only the driver has checked its shared memory and grid.
  if ((result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES) &&
      !chosen.is_explained && !chosen.is_changed) {
    chosen = review(asked, true);
    if (chosen.is_changed) result = submit(chosen.to_submit);
  }
  if (result != CUDA_SUCCESS && page() != nullptr) ++page()->failed;
  return result;
}

/// In the _ptsz forms the null stream is the thread's own, which is CU_STREAM_PER_THREAD in the
/// others.
handle own_if_null(handle stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return stream != nullptr ? stream : reinterpret_cast<handle>(CU_STREAM_PER_THREAD);
}

launch on_stream(handle function, dims grid, dims block, unsigned shared_bytes, handle stream,
                 bool stays_whole = false) {
  return {function, grid, block, shared_bytes, stays_whole, destination::stream, stream};
}

template <class Function, class... Rest>
cuda_result launch_plain(void* real, const launch& asked, Rest... rest) {
  return pass_on(asked, [&](const launch& shape) {
    return call<Function>(real, shape.function, shape.grid.x, shape.grid.y, shape.grid.z,
                          shape.block.x, shape.block.y, shape.block.z, shape.shared_bytes, rest...);
  });
}

cuda_result launch_configured(void* real, bool is_per_thread, const launch_config* config,
                              handle function, void** arguments, void** extra) {
  if (config == nullptr) return call<configured_function>(real, config, function, arguments, extra);
  const launch_attribute* const first = config->attributes;
  const bool stays_whole =
      first != nullptr && std::any_of(first, first + config->attribute_count, ties_blocks_together);
  const launch asked =
      on_stream(function, config->grid, config->block, config->shared_bytes,
                is_per_thread ? own_if_null(config->stream) : config->stream, stays_whole);
  return pass_on(asked, [&](const launch& shape) {
    launch_config changed = *config;
    changed.grid = shape.grid;
    changed.block = shape.block;
    changed.shared_bytes = shape.shared_bytes;
    return call<configured_function>(real, shape.block == config->block ? config : &changed,
                                     function, arguments, extra);
  });
}

}  // namespace

cuda_result cuLaunchKernel(handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                           unsigned block_x, unsigned block_y, unsigned block_z,
                           unsigned shared_bytes, handle stream, void** arguments, void** extra) {
  return launch_plain<launch_function>(DRIVER_FUNCTION(cuLaunchKernel),
                                       on_stream(function, {grid_x, grid_y, grid_z},
                                                 {block_x, block_y, block_z}, shared_bytes, stream),
                                       stream, arguments, extra);
}

cuda_result cuLaunchKernel_ptsz(handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                unsigned block_x, unsigned block_y, unsigned block_z,
                                unsigned shared_bytes, handle stream, void** arguments,
                                void** extra) {
  return launch_plain<launch_function>(
      DRIVER_FUNCTION(cuLaunchKernel_ptsz),
      on_stream(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes,
                own_if_null(stream)),
      stream, arguments, extra);
}

cuda_result cuLaunchCooperativeKernel(handle function, unsigned grid_x, unsigned grid_y,
                                      unsigned grid_z, unsigned block_x, unsigned block_y,
                                      unsigned block_z, unsigned shared_bytes, handle stream,
                                      void** arguments) {
  return launch_plain<cooperative_function>(
      DRIVER_FUNCTION(cuLaunchCooperativeKernel),
      on_stream(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes,
                stream, true),
      stream, arguments);
}

cuda_result cuLaunchCooperativeKernel_ptsz(handle function, unsigned grid_x, unsigned grid_y,
                                           unsigned grid_z, unsigned block_x, unsigned block_y,
                                           unsigned block_z, unsigned shared_bytes, handle stream,
                                           void** arguments) {
  return launch_plain<cooperative_function>(
      DRIVER_FUNCTION(cuLaunchCooperativeKernel_ptsz),
      on_stream(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes,
                own_if_null(stream), true),
      stream, arguments);
}

cuda_result cuLaunchKernelEx(const launch_config* config, handle function, void** arguments,
                             void** extra) {
  return launch_configured(DRIVER_FUNCTION(cuLaunchKernelEx), false, config, function, arguments,
                           extra);
}

cuda_result cuLaunchKernelEx_ptsz(const launch_config* config, handle function, void** arguments,
                                  void** extra) {
  return launch_configured(DRIVER_FUNCTION(cuLaunchKernelEx_ptsz), true, config, function,
                           arguments, extra);
}

}  // namespace preload
