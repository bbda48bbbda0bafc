// launchfit audit
#include <algorithm>
#include <stdexcept>

#include "src/audit/report.hpp"
#include "src/command.hpp"
#include "src/device_choice.hpp"

namespace cli {
namespace {

template <class Read>
auto naming_the_file(const std::string& path, Read read) {
  try {
    return read();
  } catch (const std::runtime_error& problem) {
    throw std::runtime_error("Cannot read " + path + ": " + problem.what() + ".");
  }
}

inventory read_files(const audit_options& options) {
  inventory code;
  bool any_log = false;
  for (const std::string& path : options.files) {
    code.files.push_back({path, {}, {}});
    const std::size_t unjudged = code.unjudged.size();
    naming_the_file(path, [&] {
      if (is_binary(path)) {
        read_binary(path, options.cuobjdump, code);
      } else {
        read_ptxas_log(path, code);
        any_log = true;
      }
    });
    // This is no error, so that *.o may include host code.
    if (code.files.back().machine_code.empty() && code.files.back().ptx.empty() &&
        code.unjudged.size() == unjudged) {
      code.notes.push_back(path + " holds no CUDA kernel.");
    }
  }
  if (any_log) {
    code.notes.emplace_back(
        "A log does not show launch bounds; audit the binary to have them counted.");
  }
  return code;
}

}  // namespace

int run_audit(const audit_options& options, std::ostream& out) {
  if (options.files.empty() && options.trace.empty()) {
    throw std::runtime_error(
        "audit needs a FILE or a --trace. Run `launchfit audit --help` for examples.");
  }
  std::vector<named_device> devices(options.devices.size());
  std::transform(options.devices.begin(), options.devices.end(), devices.begin(), choose_device);

  const inventory code = read_files(options);
  audit_report report{{}, code.notes, !options.trace.empty(), code.unjudged};
  std::vector<traced_launch> launches;
  if (report.from_trace)
    launches = naming_the_file(options.trace, [&] { return read_trace(options.trace); });
  if (!report.from_trace && code.kernels.empty()) {
    if (code.unjudged.empty()) throw std::runtime_error(code.notes.front());
    const auto& first = *code.unjudged.begin();
    throw std::runtime_error("Cannot judge " + first.first + ": " + first.second + ".");
  }
  if (!options.block) {
    report.notes.emplace_back(
        "--block auto cannot see a block that the launch pins. Judge those with --block N.");
  }

  for (const named_device& device : devices) {
    report.devices.push_back(
        report.from_trace
            ? judge_launches(device, launches, code, options.filter)
            : judge_kernels(device, code, {options.block, options.shared_bytes, options.filter}));
  }
  if (report.devices.front().findings.empty()) {
    throw std::runtime_error("No kernel's name holds \"" + options.filter + "\".");
  }

  if (options.json) {
    report.print_json(out);
  } else {
    report.print(out);
  }
  return report.exit_code();
}

}  // namespace cli
