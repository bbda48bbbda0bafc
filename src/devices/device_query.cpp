#include "src/devices/device_query.hpp"

#include <launchfit/model.hpp>
#include <stdexcept>

#include "src/devices/board_names.hpp"
#include "src/io/digits.hpp"
#include "src/io/lines.hpp"
#include "src/io/strings.hpp"

namespace cli {

namespace lf = launchfit;

namespace {

using lf::detail::fold_name;
using lf::detail::text;

/// The lines under one `Device 0: "Orin"`, folded, since a forum changes their spaces.
class listing {
 public:
  explicit listing(const std::string& heading)
      : id_("gpu" + first_number(heading.substr(heading.find("Device")))),
        name_(heading.substr(heading.find('"') + 1, heading.rfind('"') - heading.find('"') - 1)) {}

  void add(const std::string& line) { lines_ += fold_name(line) + '\n'; }

  named_device to_device() const {
    named_device device = of_same_architecture();
    lf::device_limits& gpu = device.limits;
    device.id = id_;
    device.evidence = text({"deviceQuery; what it does not print is as for sm_", gpu.sm});
    gpu.source = lf::limits_source::custom;
    gpu.set_name(name_);
    gpu.sm_count = multiprocessors();
    gpu.registers_per_block = required("Total number of registers available per block:");
    gpu.shared_bytes_per_block = required("Total amount of shared memory per block:");
    gpu.max_threads_per_sm = required("Maximum number of threads per multiprocessor:");
    gpu.max_threads_per_block = required("Maximum number of threads per block:");
    gpu.shared_bytes_per_sm =
        number("Total shared memory per multiprocessor:").value_or(gpu.shared_bytes_per_sm);
    gpu.l2_bytes = number("L2 Cache Size:").value_or(0);
    gpu.integrated = after("Integrated GPU sharing Host Memory:") == "yes";
    const std::string cooperative = after("Supports Cooperative Kernel Launch:");
    gpu.cooperative_launch = cooperative == "yes"  ? lf::support::yes
                             : cooperative == "no" ? lf::support::no
                                                   : lf::support::unknown;
    const lf::status valid = lf::validate(gpu);
    if (!valid.ok())
      throw std::runtime_error(valid.message().substr(0, valid.message().size() - 1));
    return device;
  }

 private:
  static std::string first_number(const std::string& line) {
    const std::size_t at = std::min(line.find_first_of(digits), line.size());
    return line.substr(at, line.find_first_not_of(digits, at) - at);
  }

  [[noreturn]] void lacks(const std::string& label) const {
    throw std::runtime_error("deviceQuery's listing of " + name_ + " has no valid \"" + label +
                             "\"");
  }

  /// The rest of the line, or nothing.
  std::string after(const std::string& label) const {
    const std::string folded = fold_name(label);
    const std::size_t at = lines_.find(folded);
    if (at == std::string::npos) return {};
    return lines_.substr(at + folded.size(), lines_.find('\n', at) - at - folded.size());
  }

  std::optional<int> number(const std::string& label) const {
    const std::string value = after(label);
    if (value.empty()) return {};
    const std::optional<std::int64_t> parsed =
        parse_digits(value.substr(0, value.find("bytes")), INT32_MAX);
    if (!parsed) lacks(label);
    return static_cast<int>(*parsed);
  }

  int required(const std::string& label) const {
    const std::optional<int> value = number(label);
    if (!value) lacks(label);
    return *value;
  }

  /// "(004) Multiprocessors, (128) CUDA Cores/MP: ..."
  int multiprocessors() const {
    const std::size_t end = lines_.find(")multiprocessors");
    const std::size_t start = lines_.rfind('(', end) + 1;
    const std::optional<std::int64_t> count =
        parse_digits(lines_.substr(start, end - start), INT32_MAX);
    if (!count) lacks("Multiprocessors");
    return static_cast<int>(*count);
  }

  named_device of_same_architecture() const {
    const char* const label = "CUDA Capability Major/Minor version number:";
    std::string version = after(label);
    if (!matches_any(version, {"[1-9]?([0-9]).[0-9]"})) lacks(label);
    const int sm = std::stoi(version.erase(version.size() - 2, 1));
    if (const std::optional<named_device> device = find_architecture(sm)) return *device;
    throw std::runtime_error(
        text({"deviceQuery leaves out some limits, and those of sm_", sm,
              " are not built in; run `launchfit devices --json` on that GPU"}));
  }

  std::string id_;
  std::string name_;
  std::string lines_;
};

}  // namespace

bool is_device_query(std::string_view content) {
  const std::string start = trimmed(content).substr(0, 2);
  return !starts_with(start, "{") && start != "//" && start != "/*" &&
         (holds(content, "Major/Minor") || holds(content, "deviceQuery"));
}

std::vector<named_device> read_device_query(std::streambuf& text) {
  std::vector<listing> listings;
  for (std::string line; next_line(text, line);) {
    if (matches_any(fold_name(line), {"*device+([0-9]):\"*\"*"}) && holds(line, "Device")) {
      listings.emplace_back(line);
    } else if (!listings.empty()) {
      listings.back().add(line);
    }
  }
  if (listings.empty())
    throw std::runtime_error("deviceQuery's output lists no device, as in: Device 0: \"Orin\"");
  std::vector<named_device> devices;
  devices.reserve(listings.size());
  for (const listing& each : listings) devices.push_back(each.to_device());
  return devices;
}

}  // namespace cli
