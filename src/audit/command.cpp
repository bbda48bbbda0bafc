#include "src/audit/command.hpp"

#include <stdexcept>

#include "src/audit/baseline.hpp"
#include "src/audit/report.hpp"
#include "src/audit/splitting.hpp"
#include "src/code/inputs.hpp"
#include "src/code/namesakes.hpp"
#include "src/devices/device_choice.hpp"

namespace cli::audit {
namespace {

inventory read_files(const command_options& options, const std::vector<named_device>& devices) {
  inventory code =
      read_inputs(options.files, {toolkit(options.toolkit), architectures_of(devices)});
  if (options.trace.empty()) require_kernels(code);
  if (!options.sources.paths.empty()) keep_namesakes_apart(code);
  return code;
}

void add_sites(const command_options& options, const std::vector<named_device>& devices,
               const inventory& code, const selection& kernels, report& found) {
  const sites::source_tree sources(options.sources, options.files);
  const sites::site_list launches(sources);
  sites::require_launches(launches, sources, options.sources);
  site_judge judge(code, sources, options.is_block_given ? options.block : std::nullopt,
                   options.shared_bytes);
  for (const named_device& device : devices)
    found.devices.push_back(judge_sites(device, code, judge, launches.all(), kernels));
  found.notes.insert(found.notes.end(), sources.notes().begin(), sources.notes().end());
  for (const auto& [file, why] : sources.unread()) {
    if (!kernels.excludes(file)) found.unjudged[file] = why;
  }
}

report start_report(const command_options& options, const selection& kernels,
                    const inventory& code) {
  report found{{}, code.notes, !options.trace.empty(), {}};
  for (const auto& [where, why] : code.unjudged) {
    if (kernels.excludes(where)) {
      found.notes.push_back(where + " could not be judged, and is excluded.");
    } else {
      found.unjudged[where] = why;
    }
  }
  if (!options.block) {
    found.notes.emplace_back(
        "--block auto cannot see a block that the launch pins. Judge those with --block N.");
  }
  return found;
}

}  // namespace

int execute(const command_options& options, std::ostream& out) {
  if (options.files.empty() && options.trace.empty()) {
    throw std::runtime_error(
        "audit needs a FILE or a --trace. Run `launchfit audit --help` for examples.");
  }
  const bool has_sources = !options.sources.paths.empty();
  if (has_sources) sites::require_parser();
  if (has_sources && !options.block)
    throw std::runtime_error("--block auto has no meaning with --source, which reads each block.");
  const std::vector<named_device> devices = choose_devices(options.devices);

  std::optional<baseline> earlier;
  if (options.baseline)
    naming_the_file(*options.baseline, [&] { earlier.emplace(*options.baseline); });
  std::vector<traced_launch> launches;
  if (!options.trace.empty())
    launches = naming_the_file(options.trace, [&] { return read_trace(options.trace); });
  const inventory code = read_files(options, devices);

  const selection kernels{options.filter, options.excluded};
  report found = start_report(options, kernels, code);
  if (has_sources) {
    add_sites(options, devices, code, kernels, found);
  } else {
    const kernel_question question{options.block, options.shared_bytes.value_or(0)};
    for (const named_device& device : devices) {
      found.devices.push_back(found.from_trace ? judge_launches(device, code, launches, kernels)
                                               : judge_kernels(device, code, question, kernels));
    }
  }
  split_judge splitting{toolkit(options.toolkit)};
  for (device_findings& gpu : found.devices) {
    check_written_splits(splitting, code, gpu);
    if (earlier) earlier->mark_known(gpu);
  }
  const device_findings& first = found.devices.front();
  if (first.findings.empty() && first.of_libraries.empty() &&
      (!has_sources || found.unjudged.empty())) {
    throw std::runtime_error(first.excluded > 0
                                 ? "--exclude leaves no kernel to judge."
                                 : "No kernel's name holds \"" + options.filter + "\".");
  }

  judge_splitting(splitting, options.split, code, found);

  if (options.json) {
    found.print_json(out);
  } else if (options.sarif) {
    found.print_sarif(out);
  } else if (has_sources) {
    found.print_sites(out);
  } else {
    found.print(out);
  }
  return found.exit_code();
}

}  // namespace cli::audit
