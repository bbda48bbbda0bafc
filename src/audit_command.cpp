// launchfit audit
#include <algorithm>
#include <stdexcept>

#include "src/audit/baseline.hpp"
#include "src/audit/judge_sites.hpp"
#include "src/audit/report.hpp"
#include "src/audit/splitting.hpp"
#include "src/code/inputs.hpp"
#include "src/code/namesakes.hpp"
#include "src/command.hpp"
#include "src/device_choice.hpp"

namespace cli {
namespace {

inventory read_files(const audit_options& options, const std::vector<named_device>& devices) {
  reading_options reading{toolkit(options.toolkit), {}};
  for (const named_device& device : devices) reading.gpu_sms.insert(device.limits.sm);
  inventory code = read_inputs(options.files, reading);
  if (options.trace.empty()) require_kernels(code);
  if (!options.sources.paths.empty()) keep_namesakes_apart(code);
  return code;
}

void add_sites(const audit_options& options, const std::vector<named_device>& devices,
               const inventory& code, const selection& kernels, audit_report& report) {
  const sites::source_tree sources(options.sources, options.files);
  const sites::site_list found(sources);
  if (found.all().empty() && sources.unread().empty())
    throw std::runtime_error("No kernel is launched in " + options.sources.paths[0] + ".");
  site_judge judge(code, sources, options.is_block_given ? options.block : std::nullopt,
                   options.shared_bytes);
  for (const named_device& device : devices)
    report.devices.push_back(judge.all_of(found.all(), device, kernels));
  report.notes.insert(report.notes.end(), sources.notes().begin(), sources.notes().end());
  for (const auto& [file, why] : sources.unread()) {
    if (!kernels.excludes(file)) report.unjudged[file] = why;
  }
}

audit_report start_report(const audit_options& options, const selection& kernels,
                          const inventory& code) {
  audit_report report{{}, code.notes, !options.trace.empty(), {}};
  for (const auto& [where, why] : code.unjudged) {
    if (kernels.excludes(where)) {
      report.notes.push_back(where + " could not be judged, and is excluded.");
    } else {
      report.unjudged[where] = why;
    }
  }
  if (!options.block) {
    report.notes.emplace_back(
        "--block auto cannot see a block that the launch pins. Judge those with --block N.");
  }
  return report;
}

}  // namespace

int run_audit(const audit_options& options, std::ostream& out) {
  if (options.files.empty() && options.trace.empty()) {
    throw std::runtime_error(
        "audit needs a FILE or a --trace. Run `launchfit audit --help` for examples.");
  }
  const bool has_sources = !options.sources.paths.empty();
  if (has_sources) sites::require_parser();
  if (has_sources && !options.block)
    throw std::runtime_error("--block auto has no meaning with --source, which reads each block.");
  std::vector<named_device> devices(options.devices.size());
  std::transform(options.devices.begin(), options.devices.end(), devices.begin(), choose_device);

  std::optional<baseline> earlier;
  if (options.baseline)
    naming_the_file(*options.baseline, [&] { earlier.emplace(*options.baseline); });
  std::vector<traced_launch> launches;
  if (!options.trace.empty())
    launches = naming_the_file(options.trace, [&] { return read_trace(options.trace); });
  const inventory code = read_files(options, devices);

  const selection kernels{options.filter, options.excluded};
  audit_report report = start_report(options, kernels, code);
  if (has_sources) {
    add_sites(options, devices, code, kernels, report);
  } else {
    const audit_question question{options.block, options.shared_bytes.value_or(0), kernels};
    for (const named_device& device : devices) {
      report.devices.push_back(report.from_trace ? judge_launches(device, launches, code, kernels)
                                                 : judge_kernels(device, code, question));
    }
  }
  split_judge splitting{toolkit(options.toolkit)};
  for (device_findings& gpu : report.devices) {
    check_written_splits(splitting, code, gpu);
    if (earlier) earlier->mark_known(gpu);
  }
  const device_findings& first = report.devices.front();
  if (first.findings.empty() && first.of_libraries.empty() &&
      (!has_sources || report.unjudged.empty())) {
    throw std::runtime_error(first.excluded > 0
                                 ? "--exclude leaves no kernel to judge."
                                 : "No kernel's name holds \"" + options.filter + "\".");
  }

  judge_splitting(splitting, options.split, code, report);

  if (options.json) {
    report.print_json(out);
  } else if (has_sources) {
    report.print_sites(out);
  } else {
    report.print(out);
  }
  return report.exit_code();
}

}  // namespace cli
