#include "src/cli/devices_command.hpp"

#include <ostream>

#include "src/devices/device_choice.hpp"
#include "src/devices/device_file.hpp"
#include "src/devices/live_gpus.hpp"
#include "src/io/exit_status.hpp"
#include "src/io/table.hpp"

namespace cli {
namespace {

using launchfit::detail::text;

void print_devices(const std::vector<named_device>& devices, std::ostream& out) {
  std::vector<table_row> rows{
      {"device", "name", "arch", "SMs", "regs/block", "threads/SM", "shared/block", "kind"}};
  for (const named_device& device : devices) {
    const launchfit::device_limits& gpu = device.limits;
    rows.push_back({device.id, gpu.name, text({"sm_", gpu.sm}), text({gpu.sm_count}),
                    text({gpu.registers_per_block}), text({gpu.max_threads_per_sm}),
                    text({gpu.shared_bytes_opt_in}), gpu.integrated ? "integrated" : "discrete"});
  }

  print_table(rows, 3, out);
}

}  // namespace

int run_devices(const devices_options& options, std::ostream& out) {
  if (options.device) {
    const named_device device = choose_device(*options.device);
    if (options.json) {
      out << to_text(device_file_to_json({device}));
    } else {
      print_devices({device}, out);
      if (!device.evidence.empty()) out << "Not measured; taken from " << device.evidence << ".\n";
    }
    return exit_fits;
  }

  live_gpus live = find_live_gpus();
  const std::vector<named_device> profiles = built_in_profiles();
  if (options.json) {
    live.devices.insert(live.devices.end(), profiles.begin(), profiles.end());
    json file = device_file_to_json(live.devices);
    file["software"] = find_software().fields;
    out << to_text(file);
    return exit_fits;
  }

  out << find_software().text;
  if (live.devices.empty()) {
    out << "No GPU in this machine: " << live.why_none << ".\n";
  } else {
    out << "GPUs in this machine:\n";
    print_devices(live.devices, out);
  }
  out << "\nProfiles (from published figures, not measured):\n";
  print_devices(profiles, out);
  return exit_fits;
}

}  // namespace cli
