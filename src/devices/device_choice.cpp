#include "src/devices/device_choice.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <launchfit/model.hpp>
#include <stdexcept>

#include "src/devices/board_names.hpp"
#include "src/devices/device_file.hpp"
#include "src/devices/live_gpus.hpp"
#include "src/io/strings.hpp"

namespace cli {

namespace lf = launchfit;

namespace {

using lf::detail::fold_name;
using lf::detail::text;

named_device from_profile(const lf::profile_entry& entry) {
  return {entry.id, entry.limits, entry.evidence};
}

std::string list_ids(const std::vector<named_device>& devices) {
  std::string ids;
  for (const named_device& device : devices) ids += text({ids.empty() ? "" : ", ", device.id});
  return ids;
}

named_device pick_by_id(std::vector<named_device> devices, const std::string& id,
                        const std::string& owner) {
  const auto matches = [&](const named_device& device) {
    return fold_name(device.id) == fold_name(id);
  };
  const auto count = std::count_if(devices.begin(), devices.end(), matches);
  if (count == 1) return *std::find_if(devices.begin(), devices.end(), matches);
  throw std::runtime_error(text({owner, " has ", count == 0 ? "no" : "more than one", " device \"",
                                 id, "\". It has: ", list_ids(devices), "."}));
}

/// A file from `devices --json` holds the profiles too, and whoever brings it means their own GPU.
named_device pick_only_own(const std::vector<named_device>& devices, const std::string& path) {
  std::vector<named_device> own;
  std::copy_if(devices.begin(), devices.end(), std::back_inserter(own),
               [](const named_device& device) {
                 return device.limits.source != lf::limits_source::profile;
               });
  const std::vector<named_device>& candidates = own.empty() ? devices : own;
  if (candidates.size() == 1) return candidates.front();
  throw std::runtime_error(text({path, " holds several devices. Name one, as in ", path, ":",
                                 candidates.front().id, ". It has: ", list_ids(candidates), "."}));
}

bool exists(const std::string& path) {
  struct stat ignored{};
  return stat(path.c_str(), &ignored) == 0;
}

named_device from_file(const std::string& name) {
  const std::size_t colon = exists(name) ? std::string::npos : name.rfind(':');
  const std::string path = name.substr(0, colon);
  const std::vector<named_device> devices = read_device_file(path);
  return colon == std::string::npos ? pick_only_own(devices, path)
                                    : pick_by_id(devices, name.substr(colon + 1), path);
}

bool is_live_id(const std::string& folded) {
  return folded.size() > 3 && folded.rfind("gpu", 0) == 0 &&
         folded.find_first_not_of("0123456789", 3) == std::string::npos;
}

}  // namespace

std::vector<named_device> built_in_profiles() {
  std::vector<named_device> devices;
  for (const lf::profile_entry& entry : lf::profiles()) devices.push_back(from_profile(entry));
  return devices;
}

named_device choose_device(const std::string& name) {
  if (const lf::detail::profile_row* const row = lf::detail::find_profile_row(name))
    return from_profile({row->id, lf::detail::limits_in(*row), row->evidence});

  if (is_live_id(fold_name(name))) {
    const live_gpus live = find_live_gpus();
    if (live.devices.empty())
      throw std::runtime_error("There is no " + name + ": " + live.why_none + ".");
    return pick_by_id(live.devices, name, "This machine");
  }

  const bool looks_like_path = name.find_first_of("/:") != std::string::npos ||
                               matches_any(lower_case(name), {"*.@(json|txt|log)*"});
  if (looks_like_path || exists(name)) return from_file(name);
  if (const std::optional<named_device> device = find_board(name)) return *device;
  throw std::runtime_error(lf::try_profile(name).message() +
                           " `launchfit devices` lists them all.");
}

std::vector<named_device> choose_devices(const std::vector<std::string>& names) {
  std::vector<named_device> devices(names.size());
  std::transform(names.begin(), names.end(), devices.begin(), choose_device);
  return devices;
}

std::set<int> architectures_of(const std::vector<named_device>& devices) {
  std::set<int> architectures;
  for (const named_device& device : devices) architectures.insert(device.limits.sm);
  return architectures;
}

}  // namespace cli
