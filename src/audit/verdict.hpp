// What judging a kernel and judging a recorded launch have in common.
#pragma once

#include <launchfit/model.hpp>
#include <vector>

#include "src/audit/judge.hpp"

namespace cli {

bool runs_build(int gpu_sm, const kernel_build& build);

/// Whether the GPU loads the kernel in some form, or may with the right driver.
bool may_load(int gpu_sm, const kernel_code& code);

/// The builds for the architecture that `gpu_sm` loads or, if it loads none, for the nearest. There
/// can be several, from files compiled with unlike flags. The most trustworthy origin wins.
std::vector<kernel_build> builds_for(int gpu_sm, const kernel_code& code);

/// What the kernel would use if it were compiled for this GPU, as far as another build can tell.
launchfit::kernel_resources estimated_for(const launchfit::device_limits& gpu,
                                          const kernel_build& build);

/// Fills in the outcome, and on failure the cause and fix.
void judge(const launchfit::device_limits& gpu, const launchfit::kernel_resources& resources,
           const launchfit::work& work, bool figures_are_final, finding& item);

/// The planner's advice is for a kernel's author, and this reader may not be.
void advise_a_user(finding& item);

finding named(const std::string& key);
finding worst_of(const std::vector<finding>& findings);
void sort_worst_first(device_findings& all);

std::string compile_advice(int sm);
std::vector<std::string> notes_on_missing_code(int sm, const inventory& code);

}  // namespace cli
