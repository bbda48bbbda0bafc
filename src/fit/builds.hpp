// Which of a kernel's builds a GPU runs, and which stands in if it runs none.
#pragma once

#include "src/code/inventory.hpp"

namespace cli {

bool has_ptx_for(int gpu_sm, const std::set<architecture>& ptx);
bool runs_build(int gpu_sm, const kernel_build& build);

/// Whether the GPU loads the kernel in some form, or may with the right driver.
bool may_load(int gpu_sm, const kernel_code& code);

/// The builds for the architecture that `gpu_sm` loads or, if it loads none, for the nearest. There
/// can be several, from files compiled with unlike flags. The most trustworthy origin wins.
std::vector<kernel_build> builds_for(int gpu_sm, const kernel_code& code);

/// What the kernel would use if it were compiled for this GPU, as far as another build can tell.
launchfit::kernel_resources estimated_for(const launchfit::device_limits& gpu,
                                          const kernel_build& build);

/// The build's own figures if the GPU runs it, and otherwise that estimate.
launchfit::kernel_resources resources_on(const launchfit::device_limits& gpu,
                                         const kernel_build& build);

}  // namespace cli
