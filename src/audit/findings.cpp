#include "src/audit/findings.hpp"

#include "src/audit/missing_code.hpp"
#include "src/fit/nvidia_libraries.hpp"
#include "src/fit/trace_judge.hpp"
#include "src/io/progress.hpp"

namespace cli::audit {

using launchfit::detail::text;

void device_findings::sort_worst_first() {
  std::sort(findings.begin(), findings.end(), is_worse);
  std::sort(of_libraries.begin(), of_libraries.end(), is_worse);
}

bool selection::excludes(const std::string& name) const {
  return std::any_of(excluded.begin(), excluded.end(),
                     [&](const std::string& part) { return holds(name, part); });
}

bool selection::takes(const finding& item, device_findings& all) const {
  if (!holds(item.name, filter) && !holds(item.symbol, filter)) return false;
  const bool left_out = excludes(item.name) || excludes(item.symbol);
  all.excluded += left_out ? 1 : 0;
  return !left_out;
}

device_findings judge_kernels(const named_device& device, const inventory& code,
                              const kernel_question& question, const selection& wanted) {
  std::vector<bool> is_library;
  is_library.reserve(code.files.size());
  for (const audited_file& file : code.files) is_library.push_back(is_nvidia_library(file.path));
  const auto in_library = [&](const kernel_build& build) { return is_library[build.file]; };

  device_findings all{device, notes_on_missing_code(device.limits.sm, code)};
  all.findings.reserve(code.kernels.size());
  for (const auto& [symbol, kernel] : code.kernels) {
    finding item = finding_named(symbol);
    if (!wanted.takes(item, all)) continue;
    item.code_symbols = {symbol};
    const bool apart = is_library[kernel.first_file] &&
                       std::all_of(kernel.builds.begin(), kernel.builds.end(), in_library);
    (apart ? all.of_libraries : all.findings)
        .push_back(judge_kernel(device.modelled(), code, kernel, question, std::move(item)));
  }
  // Whoever gives only such a library is asking about it.
  if (all.findings.empty()) all.findings.swap(all.of_libraries);
  all.sort_worst_first();
  return all;
}

device_findings judge_launches(const named_device& device, const inventory& code,
                               const std::vector<traced_launch>& launches,
                               const selection& wanted) {
  const trace_judge judge(code);
  device_findings all{device, notes_on_missing_code(device.limits.sm, code)};
  std::int64_t unmatched = 0;
  for (const traced_launch& launch : launches) {
    finding item = judge.judge(device.modelled(), launch);
    if (!wanted.takes(item, all)) continue;
    const bool is_nvidias = item.owner == code_owner::nvidia;
    unmatched += item.code_symbols.empty() && !is_nvidias ? 1 : 0;
    // On the architecture that it was recorded on, a library makes the same choice again.
    const bool apart = is_nvidias && launch.recorded_sm != device.limits.sm;
    (apart ? all.of_libraries : all.findings).push_back(std::move(item));
  }
  if (unmatched > 0 && !code.kernels.empty()) {
    all.notes.push_back("The files have no kernel for " +
                        launchfit::detail::counted(unmatched, "launch shape") +
                        ". The names from ncu match only with --print-kernel-base mangled.");
  }
  all.sort_worst_first();
  return all;
}

device_findings judge_sites(const named_device& device, const inventory& code, site_judge& judge,
                            const std::vector<sites::site>& found, const selection& wanted) {
  device_findings rest = judge_kernels(
      device, code, {launchfit::extents(launchfit::detail::max_threads_per_block)}, wanted);
  device_findings all{device, rest.notes};
  progress_line progress;
  for (const sites::site& at : found) {
    progress.show("Judging " + printable(at.file->path()));
    std::vector<finding> judged = judge.judge(at, device.modelled());
    if (judged.empty() && !wanted.excludes(at.file->path())) {
      all.notes.push_back(
          text({"No run gets to ", at.where().path, ":", at.where().line, ", so it is left out."}));
    }
    for (finding& item : judged) {
      if (wanted.excludes(at.file->path())) {
        ++all.excluded;
      } else if (wanted.takes(item, all)) {
        all.findings.push_back(std::move(item));
      }
    }
  }

  for (finding& item : rest.findings) {
    if (judge.has_seen_launch_of(item.code_symbols[0])) continue;
    if (item.fit.fails() && item.max_block > 0)
      item.overrule(outcome::unknown, {cause::no_launch_found, {}, 0, item.max_block});
    all.findings.push_back(std::move(item));
  }
  all.of_libraries = std::move(rest.of_libraries);
  all.sort_worst_first();
  return all;
}

}  // namespace cli::audit
