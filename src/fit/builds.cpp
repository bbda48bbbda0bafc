#include "src/fit/builds.hpp"

#include <algorithm>
#include <tuple>

#include "src/remedy/fit_verdict.hpp"

namespace cli {

namespace lf = launchfit;

bool has_ptx_for(int gpu_sm, const std::set<architecture>& ptx) {
  return std::any_of(ptx.begin(), ptx.end(),
                     [&](architecture each) { return compiles_ptx(gpu_sm, each); });
}

bool runs_build(int gpu_sm, const kernel_build& build) {
  return build.origin != code_origin::compiled_ptx && runs_machine_code(gpu_sm, build.target);
}

bool may_load(int gpu_sm, const kernel_code& code) {
  const auto serves = [&](const kernel_build& build) {
    return runs_build(gpu_sm, build) || build.target.sm == 0 ||
           depends_on_driver(gpu_sm, build.target);
  };
  return has_ptx_for(gpu_sm, code.ptx) ||
         std::any_of(code.builds.begin(), code.builds.end(), serves);
}

std::vector<kernel_build> builds_for(int gpu_sm, const kernel_code& code) {
  const auto rank = [&](const kernel_build& build) {
    return std::make_tuple(!runs_build(gpu_sm, build), !depends_on_driver(gpu_sm, build.target),
                           std::abs(gpu_sm - build.target.sm), build.target.sm,
                           build.target.suffix != 'a', build.origin);
  };
  const auto best =
      std::min_element(code.builds.begin(), code.builds.end(),
                       [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  std::vector<kernel_build> chosen;
  for (kernel_build build : code.builds) {
    // A link that names no architecture may be the one that made ptxas's figures obsolete.
    if (build.target.sm == 0 && best->origin == code_origin::log) chosen.push_back(build);
    // A garbled copy beside a clean one might be the one that fails.
    const bool doubted = best->is_from_log() && build.origin == code_origin::garbled_log &&
                         build.target == best->target;
    if (rank(build) != rank(*best) && !doubted) continue;
    for (const kernel_build& logged : code.builds) {
      const bool same =
          logged.target == build.target && logged.resources.registers == build.resources.registers;
      if (same && !build.spill_bytes) build.spill_bytes = logged.spill_bytes;
    }
    chosen.push_back(build);
  }
  return chosen;
}

lf::kernel_resources estimated_for(const lf::device_limits& gpu, const kernel_build& build) {
  lf::kernel_resources kernel = build.resources;
  if (build.launch_bounds)
    kernel.registers = registers_under_bounds(gpu, kernel.registers, kernel.max_threads);
  if (gpu.sm < 90) kernel.cluster = {0, 0, 0};
  return kernel;
}

lf::kernel_resources resources_on(const lf::device_limits& gpu, const kernel_build& build) {
  return runs_build(gpu.sm, build) ? build.resources : estimated_for(gpu, build);
}

}  // namespace cli
