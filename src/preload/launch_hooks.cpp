// Every launch passes through here. One that is known to fit costs a count and a look at a word or
// two.
#include <algorithm>

#include "src/preload/cuda.hpp"
#include "src/preload/driver.hpp"
#include "src/preload/known_fits.hpp"
#include "src/preload/launch_attributes.hpp"
#include "src/preload/rescue.hpp"
#include "src/preload/session.hpp"

namespace preload {
namespace {

/// `submit(launch)` calls the driver.
template <class Submit>
cuda_result pass_on(const launch& asked, const Submit& submit) {
  count_launch();
  if (!known_fits::has(asked)) return submit_with_care(asked, submit);
  const cuda_result result = submit(asked);
  return result == CUDA_SUCCESS ? result : after_rejection(asked, result, submit);
}

/// In the _ptsz forms the null stream is the thread's own, which is CU_STREAM_PER_THREAD in the
/// others.
handle own_if_null(handle stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return stream != nullptr ? stream : reinterpret_cast<handle>(CU_STREAM_PER_THREAD);
}

/// `stream` is as the program gave it.
cuda_result launch_plain(void* real, handle stream, const launch& asked) {
  return pass_on(asked, [&](const launch& what) {
    return call<launch_function>(real, what.function, what.grid.x, what.grid.y, what.grid.z,
                                 what.block.x, what.block.y, what.block.z, what.shared_bytes,
                                 stream, what.arguments, what.extra);
  });
}

cuda_result launch_cooperative(void* real, handle stream, const launch& asked) {
  return pass_on(asked, [&](const launch& what) {
    return call<cooperative_function>(real, what.function, what.grid.x, what.grid.y, what.grid.z,
                                      what.block.x, what.block.y, what.block.z, what.shared_bytes,
                                      stream, what.arguments);
  });
}

cuda_result launch_configured(void* real, bool is_per_thread, const launch_config* config,
                              handle function, void** arguments, void** extra) {
  if (config == nullptr) return call<configured_function>(real, config, function, arguments, extra);
  const launch_attribute* const first = config->attributes;
  const bool stays_whole =
      first != nullptr && std::any_of(first, first + config->attribute_count, ties_blocks_together);
  const launch asked{function,
                     config->grid,
                     config->block,
                     config->shared_bytes,
                     arguments,
                     extra,
                     stays_whole,
                     destination::stream,
                     is_per_thread ? own_if_null(config->stream) : config->stream};
  return pass_on(asked, [&](const launch& what) {
    launch_config changed = *config;
    changed.grid = what.grid;
    changed.block = what.block;
    changed.shared_bytes = what.shared_bytes;
    return call<configured_function>(real, &what == &asked ? config : &changed, what.function,
                                     what.arguments, what.extra);
  });
}

}  // namespace

cuda_result cuLaunchKernel(handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                           unsigned block_x, unsigned block_y, unsigned block_z,
                           unsigned shared_bytes, handle stream, void** arguments, void** extra) {
  return launch_plain(DRIVER_FUNCTION(cuLaunchKernel), stream,
                      {function,
                       {grid_x, grid_y, grid_z},
                       {block_x, block_y, block_z},
                       shared_bytes,
                       arguments,
                       extra,
                       false,
                       destination::stream,
                       stream});
}

cuda_result cuLaunchKernel_ptsz(handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                unsigned block_x, unsigned block_y, unsigned block_z,
                                unsigned shared_bytes, handle stream, void** arguments,
                                void** extra) {
  return launch_plain(DRIVER_FUNCTION(cuLaunchKernel_ptsz), stream,
                      {function,
                       {grid_x, grid_y, grid_z},
                       {block_x, block_y, block_z},
                       shared_bytes,
                       arguments,
                       extra,
                       false,
                       destination::stream,
                       own_if_null(stream)});
}

cuda_result cuLaunchCooperativeKernel(handle function, unsigned grid_x, unsigned grid_y,
                                      unsigned grid_z, unsigned block_x, unsigned block_y,
                                      unsigned block_z, unsigned shared_bytes, handle stream,
                                      void** arguments) {
  return launch_cooperative(DRIVER_FUNCTION(cuLaunchCooperativeKernel), stream,
                            {function,
                             {grid_x, grid_y, grid_z},
                             {block_x, block_y, block_z},
                             shared_bytes,
                             arguments,
                             nullptr,
                             true,
                             destination::stream,
                             stream});
}

cuda_result cuLaunchCooperativeKernel_ptsz(handle function, unsigned grid_x, unsigned grid_y,
                                           unsigned grid_z, unsigned block_x, unsigned block_y,
                                           unsigned block_z, unsigned shared_bytes, handle stream,
                                           void** arguments) {
  return launch_cooperative(DRIVER_FUNCTION(cuLaunchCooperativeKernel_ptsz), stream,
                            {function,
                             {grid_x, grid_y, grid_z},
                             {block_x, block_y, block_z},
                             shared_bytes,
                             arguments,
                             nullptr,
                             true,
                             destination::stream,
                             own_if_null(stream)});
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
