#include "src/fit/trace_judge.hpp"

#include <launchfit/planner/kernel_name.hpp>

#include "src/fit/builds.hpp"
#include "src/fit/nvidia_libraries.hpp"

namespace cli {

namespace lf = launchfit;

namespace {

/// Demanglers differ in their spaces.
std::string comparable(std::string name) {
  name.erase(std::remove(name.begin(), name.end(), ' '), name.end());
  return name;
}

/// From the figures of the GPU that it ran on. `builds` are for some other GPU, if there are any.
finding judge_as_recorded(const lf::device_limits& gpu, const std::vector<kernel_build>& builds,
                          finding item) {
  const traced_launch& launch = *item.traced;
  kernel_build recorded;
  recorded.target = {launch.recorded_sm};
  recorded.origin = code_origin::log;
  recorded.resources.registers = launch.registers;
  // Bounds below the block were chosen for their own architecture, and say nothing of this one.
  if (!builds.empty() && builds[0].launch_bounds >= item.launch.threads()) {
    recorded.launch_bounds = builds[0].launch_bounds;
    recorded.resources.max_threads = builds[0].resources.max_threads;
  }
  item.build = recorded;
  // A trace gives static and dynamic shared memory as one figure.
  item.launch.shared_bytes = launch.shared_bytes;

  const lf::work work = lf::exact(launch.grid, launch.block);
  const bool is_same_gpu = launch.recorded_sm == gpu.sm;
  item.judge(gpu, is_same_gpu ? recorded.resources : estimated_for(gpu, recorded), work,
             is_same_gpu);
  // What does not fit whatever the register count is no estimate.
  const fit_verdict of_any_kernel = judge_fit(gpu, {}, work.shared(launch.shared_bytes));
  if (of_any_kernel.fails()) item.fit = of_any_kernel;
  return item;
}

finding judge_as_built(const lf::device_limits& gpu, const inventory& all, const kernel_code& code,
                       finding item) {
  const traced_launch& launch = *item.traced;
  item.loads = may_load(gpu.sm, code);
  const std::vector<kernel_build> builds = builds_for(gpu.sm, code);
  std::vector<finding> by_build;
  for (const kernel_build& build : builds) {
    if (!runs_build(gpu.sm, build) || build.origin == code_origin::garbled_log) continue;
    const std::int64_t recorded_static =
        builds_for(launch.recorded_sm, code).front().resources.static_shared;
    finding& each = by_build.emplace_back(item);
    each.build = build;
    each.file = all.files[build.file].path;
    each.launch.shared_bytes = std::max<std::int64_t>(0, launch.shared_bytes - recorded_static);
    each.judge(gpu, build.resources, lf::exact(launch.grid, launch.block),
               build.origin != code_origin::relocatable);
  }
  return by_build.empty() ? judge_as_recorded(gpu, builds, item) : worst_of(by_build);
}

}  // namespace

trace_judge::trace_judge(const inventory& code) : code_(&code) {
  for (const auto& kernel : code.kernels)
    symbols_by_name_[comparable(lf::detail::demangle(kernel.first))].push_back(kernel.first);
}

finding trace_judge::judge(const lf::device_limits& gpu, const traced_launch& launch) const {
  finding item = finding_named(launch.name);
  item.traced = &launch;
  item.launch = {launch.grid, launch.block};
  const auto built = symbols_by_name_.find(comparable(item.name));
  if (built == symbols_by_name_.end()) {
    const bool is_nvidias = is_nvidia_kernel(item.name) || is_nvidia_library(launch.library);
    item.owner = is_nvidias ? code_owner::nvidia : code_owner::others;
    return judge_as_recorded(gpu, {}, item);
  }

  item.code_symbols = built->second;
  const bool is_nvidias =
      std::all_of(built->second.begin(), built->second.end(), [&](const std::string& symbol) {
        return is_nvidia_library(code_->files[code_->kernels.at(symbol).first_file].path);
      });
  item.owner = is_nvidias ? code_owner::nvidia : code_owner::others;
  std::vector<finding> by_kernel;
  by_kernel.reserve(built->second.size());
  for (const std::string& symbol : built->second)
    by_kernel.push_back(judge_as_built(gpu, *code_, code_->kernels.at(symbol), item));
  return worst_of(by_kernel);
}

}  // namespace cli
