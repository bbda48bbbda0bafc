// Judges every kernel of the files at one block size.
#include <algorithm>

#include "src/audit/nvidia_libraries.hpp"
#include "src/audit/verdict.hpp"

namespace cli {
namespace {

namespace lf = launchfit;
using lf::detail::most_portable_cluster_blocks;
using lf::detail::text;

/// ptxas prints the figures even of a kernel that it rejects. The model lets a recent GPU have
/// larger static arrays, but only code for that one GPU, such as sm_90a, may declare them.
bool was_rejected_by_ptxas(const lf::device_limits& gpu, const kernel_build& build) {
  return build.origin == code_origin::log && build.target.suffix != 'a' &&
         build.resources.static_shared > gpu.shared_bytes_per_block;
}

void fit_advice_to(const audited_file& file, finding& item) {
  if (item.fix.empty()) return;
  if (is_nvidia_library(file.path)) {
    item.fix = "Most likely none is needed: NVIDIA's library chooses its launches for each GPU.";
  } else if (file.is_packaged) {
    advise_a_user(item);
  }
}

finding judge_build(const lf::device_limits& gpu, const kernel_build& build,
                    const audit_question& question, finding item) {
  const bool runs = runs_build(gpu.sm, build);
  if (build.origin == code_origin::garbled_log) {
    item.cause = "the log's lines for it are interleaved with another kernel's, or missing.";
    item.fix = "Audit the binary, or keep each compiler's output together (ninja, or make -O).";
    return item;
  }

  item.build = build;
  const lf::kernel_resources kernel = runs ? build.resources : estimated_for(gpu, build);
  lf::work work = question.work.value_or(lf::cover(1 << 24));
  if (question.block && !question.work) {
    item.block = *question.block;
    const bool is_count = item.block.y == 1 && item.block.z == 1;
    if (is_count)
      item.block.x = std::min<std::int64_t>(item.block.x, build.launch_bounds.value_or(INT32_MAX));
    if (is_count && item.block.x == kernel.required_block.count())
      item.block = kernel.required_block;
    work = lf::exact(kernel.cluster.x != 0 ? kernel.cluster : lf::dims{1, 1, 1}, item.block);
  }
  judge(gpu, kernel, work, runs && build.origin != code_origin::relocatable, item);

  if (was_rejected_by_ptxas(gpu, build)) {
    item.result = runs ? outcome::fails : outcome::likely_fails;
    item.max_block = 0;
    item.cause =
        text({"it has ", kernel.static_shared, " bytes of static shared memory, and may have ",
              gpu.shared_bytes_per_block, "."});
    item.fix = "Make the arrays dynamic shared memory, which may be larger.";
  } else if (item.result == outcome::fits &&
             kernel.cluster.count() > most_portable_cluster_blocks) {
    item.result = outcome::likely_fits;
    item.cause = "its cluster launches only if the program allows non-portable sizes.";
  }
  return item;
}

}  // namespace

finding judge_kernel(const lf::device_limits& gpu, const inventory& all, const kernel_code& code,
                     const audit_question& question, finding item) {
  item.file = all.files[code.first_file].path;
  item.dynamic_shared_bytes = question.shared_bytes;
  item.loads = may_load(gpu.sm, code);
  if (code.builds.empty()) {
    item.cause = item.loads ? "it exists only as PTX, whose registers the board's driver decides."
                            : "it exists only as PTX for other GPUs.";
    item.fix = compile_advice(gpu.sm) + ".";
    fit_advice_to(all.files[code.first_file], item);
    return item;
  }

  std::vector<finding> by_build;
  for (const kernel_build& build : builds_for(gpu.sm, code)) {
    item.file = all.files[build.file].path;
    by_build.push_back(judge_build(gpu, build, question, item));
    fit_advice_to(all.files[build.file], by_build.back());
  }
  return worst_of(by_build);
}

device_findings judge_kernels(const named_device& device, const inventory& code,
                              const audit_question& question) {
  std::vector<bool> is_library;
  is_library.reserve(code.files.size());
  for (const audited_file& file : code.files) is_library.push_back(is_nvidia_library(file.path));
  const auto in_library = [&](const kernel_build& build) { return is_library[build.file]; };

  device_findings all{device, notes_on_missing_code(device.limits.sm, code)};
  all.findings.reserve(code.kernels.size());
  for (const auto& [symbol, kernel] : code.kernels) {
    finding item = named(symbol);
    if (!question.kernels.takes(item, all)) continue;
    item.code_symbols = {symbol};
    const bool apart = is_library[kernel.first_file] &&
                       std::all_of(kernel.builds.begin(), kernel.builds.end(), in_library);
    (apart ? all.of_libraries : all.findings)
        .push_back(judge_kernel(modelled(device.limits), code, kernel, question, std::move(item)));
  }
  // Whoever gives only such a library is asking about it.
  if (all.findings.empty()) all.findings.swap(all.of_libraries);
  sort_worst_first(all);
  return all;
}

}  // namespace cli
