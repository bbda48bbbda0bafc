#include "src/devices/board_names.hpp"

#include <launchfit/model.hpp>
#include <sstream>
#include <stdexcept>

#include "src/devices/architecture.hpp"
#include "src/devices/device_choice.hpp"
#include "src/io/strings.hpp"

namespace cli {
namespace {

using launchfit::detail::fold_name;
using launchfit::detail::text;

/// An architecture without a profile, and the profile that it differs from in shared memory alone.
struct relative {
  const char* profile;
  int sm;
  int shared_kib_per_sm;
};

constexpr relative relatives[] = {
    {"gtx-1080", 50, 64},      {"gtx-1080", 52, 96}, {"gtx-1080", 60, 64},
    {"jetson-thor", 101, 228}, {"b200", 103, 228},
};

/// By the name's telling words.
constexpr std::pair<const char*, const char*> aliases[] = {
    {"tegrax1", "jetson-nano"},    {"tegrax2", "jetson-tx2"},
    {"quill", "jetson-tx2"},       {"tx2nx", "jetson-tx2"},
    {"tx2i", "jetson-tx2"},        {"xavier", "jetson-xavier-nx"},
    {"agx", "jetson-agx-xavier"},  {"orin", "jetson-orin-nano-4gb"},
    {"agxthor", "jetson-thor"},    {"gb10", "dgx-spark"},
    {"gm20b", "jetson-nano"},      {"gp10b", "jetson-tx2"},
    {"gv11b", "jetson-xavier-nx"}, {"ga10b", "jetson-orin-nano-4gb"},
    {"t5000", "jetson-thor"},      {"thort5000", "jetson-thor"},
};

/// Cards without a profile, which stand for their architecture. The first match counts.
constexpr std::pair<const char*, int> families[] = {
    {"rtx*ada*", 89},
    {"rtxpro[0-9]*", 120},
    {"rtxa[0-9]*", 86},
    {"@(quadrortx[0-9]|titanrtx)*", 75},
    {"rtx50[5-9]0*", 120},
    {"rtx40[5-9]0*", 89},
    {"rtx@(30[5-9]0|2050)*", 86},
    {"@(rtx20[6-8]0|gtx16[356]0)*", 75},
    {"gtx10[5-8]0*", 61},
    {"gtx9[5-8]0?(ti)", 52},
    {"?(g)b300*", 103},
    {"?(thor)t4000", 110},
};

/// "NVIDIA Jetson Orin NX Engineering Reference Developer Kit" is "orinnx".
std::string telling_words(std::string name, bool with_memory) {
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  std::istringstream words(lower_case(name));
  std::string telling;
  for (std::string word; words >> word;) {
    const bool is_noise =
        matches_any(word, {"@(nvidia|jetson|geforce|tesla|nvgpu|sxm*|pcie|hbm*)",
                           "@(engineering|reference|developer|development|dev|kit|devkit|module)"});
    // A Super is an Orin with faster clocks, but a GeForce with more SMs.
    const bool is_clock = word == "super" && starts_with(telling, "orin");
    if (!is_noise && !is_clock && (with_memory || !matches_any(word, {"+([0-9])gb"})))
      telling += word;
  }
  return telling;
}

}  // namespace

std::optional<named_device> find_architecture(int sm) {
  std::optional<named_device> smallest;
  for (named_device device : built_in_profiles()) {
    for (const relative& each : relatives) {
      if (each.sm != sm || device.id != each.profile) continue;
      device.limits.sm = sm;
      device.limits.sm_count = 1;
      device.limits.l2_bytes = 0;
      device.limits.shared_bytes_per_sm = each.shared_kib_per_sm * 1024;
      device.limits.cooperative_launch = launchfit::support::unknown;
      device.limits.set_name("A GPU of one SM");
      device.evidence = "the compute-capability table alone";
    }
    if (device.limits.sm == sm && (!smallest || device.limits.sm_count < smallest->limits.sm_count))
      smallest = device;
  }
  if (smallest) smallest->id = text({"sm_", sm});
  return smallest;
}

std::optional<named_device> find_board(const std::string& name) {
  const std::string folded = fold_name(name);
  if (starts_with(folded, "sm")) {
    if (const std::optional<architecture> target = architecture::parse("sm_" + folded.substr(2))) {
      if (std::optional<named_device> device = find_architecture(target->sm)) return device;
      throw std::runtime_error("The limits of " + name +
                               " are not built in. Describe the GPU in a device file.");
    }
  }
  for (const bool with_memory : {true, false}) {
    std::string words = telling_words(name, with_memory);
    for (const auto& [alias, id] : aliases) {
      if (words == alias) words = telling_words(id, true);
    }
    for (const named_device& device : built_in_profiles()) {
      if (words == telling_words(device.id, true)) return device;
    }
  }
  for (const auto& [pattern, sm] : families) {
    if (matches_any(telling_words(name, false), {pattern})) return find_architecture(sm);
  }
  return {};
}

}  // namespace cli
