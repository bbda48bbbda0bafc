#include "src/fit/kernel_judge.hpp"

#include <launchfit/planner/mode_rules.hpp>

#include "src/fit/builds.hpp"
#include "src/fit/nvidia_libraries.hpp"

namespace cli {

namespace lf = launchfit;

namespace {

/// ptxas prints the figures even of a kernel that it rejects. The model lets a recent GPU have
/// larger static arrays, but only code for that one GPU, such as sm_90a, may declare them.
bool was_rejected_by_ptxas(const lf::device_limits& gpu, const kernel_build& build) {
  return build.origin == code_origin::log && build.target.suffix != 'a' &&
         build.resources.static_shared > gpu.shared_bytes_per_block;
}

void note_file(const audited_file& file, finding& item) {
  item.file = file.path;
  if (!item.fit.why) return;
  item.owner = is_nvidia_library(file.path) ? code_owner::nvidia
               : file.is_packaged           ? code_owner::others
                                            : code_owner::reader;
}

finding judge_build(const lf::device_limits& gpu, const kernel_build& build,
                    const kernel_question& question, finding item) {
  if (build.origin == code_origin::garbled_log) {
    item.fit.why = {cause::garbled_log};
    return item;
  }

  item.build = build;
  const bool runs = runs_build(gpu.sm, build);
  const lf::kernel_resources kernel = resources_on(gpu, build);
  lf::work work = question.work.value_or(lf::cover(1 << 24));
  if (question.block) {
    lf::extents& block = item.launch.block = *question.block;
    const bool is_count = block.y == 1 && block.z == 1;
    if (is_count)
      block.x = std::min<std::int64_t>(block.x, build.launch_bounds.value_or(INT32_MAX));
    if (is_count && block.x == kernel.required_block.count()) block = kernel.required_block;
    work = lf::exact(kernel.cluster.x != 0 ? kernel.cluster : lf::dims{1, 1, 1}, block);
  }
  item.judge(gpu, kernel, work, runs && build.origin != code_origin::relocatable);

  if (was_rejected_by_ptxas(gpu, build)) {
    item.fit = {runs ? outcome::fails : outcome::likely_fails,
                {cause::static_shared, {}, kernel.static_shared, gpu.shared_bytes_per_block}};
    item.max_block = 0;
  } else if (item.fit.result == outcome::fits &&
             kernel.cluster.count() > lf::detail::max_portable_cluster_blocks) {
    item.fit = {outcome::likely_fits, {cause::non_portable_cluster}};
  }
  return item;
}

}  // namespace

finding judge_kernel(const lf::device_limits& gpu, const inventory& all, const kernel_code& code,
                     const kernel_question& question, finding item) {
  item.launch.shared_bytes = question.shared_bytes;
  item.loads = may_load(gpu.sm, code);
  if (code.builds.empty()) {
    item.fit.why = {item.loads ? cause::only_ptx : cause::only_foreign_ptx, {}, gpu.sm};
    note_file(all.files[code.first_file], item);
    return item;
  }

  std::vector<finding> by_build;
  for (const kernel_build& build : builds_for(gpu.sm, code)) {
    by_build.push_back(judge_build(gpu, build, question, item));
    note_file(all.files[build.file], by_build.back());
  }
  return worst_of(by_build);
}

}  // namespace cli
