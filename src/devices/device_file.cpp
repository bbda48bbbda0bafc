#include "src/devices/device_file.hpp"

#include <cmath>
#include <launchfit/model.hpp>
#include <sstream>
#include <stdexcept>

#include "src/devices/device_query.hpp"
#include "src/io/strings.hpp"
#include "src/io/text_stream.hpp"

namespace cli {

namespace lf = launchfit;

namespace {

using lf::detail::text;

constexpr const char* format_name = "launchfit-devices";
constexpr int format_version = 1;
constexpr std::size_t max_file_bytes = 1 << 20;

struct integer_field {
  const char* key;
  int lf::device_limits::* member;
};

constexpr integer_field integer_fields[] = {
    {"sm", &lf::device_limits::sm},
    {"sm_count", &lf::device_limits::sm_count},
    {"registers_per_block", &lf::device_limits::registers_per_block},
    {"registers_per_sm", &lf::device_limits::registers_per_sm},
    {"max_threads_per_block", &lf::device_limits::max_threads_per_block},
    {"max_threads_per_sm", &lf::device_limits::max_threads_per_sm},
    {"max_blocks_per_sm", &lf::device_limits::max_blocks_per_sm},
    {"shared_bytes_per_block", &lf::device_limits::shared_bytes_per_block},
    {"shared_bytes_opt_in", &lf::device_limits::shared_bytes_opt_in},
    {"shared_bytes_per_sm", &lf::device_limits::shared_bytes_per_sm},
    {"shared_bytes_reserved", &lf::device_limits::shared_bytes_reserved},
};

constexpr std::pair<lf::limits_source, const char*> source_names[] = {
    {lf::limits_source::custom, "custom"},
    {lf::limits_source::profile, "profile"},
    {lf::limits_source::live, "live"},
    {lf::limits_source::emulated, "emulated"},
};

[[noreturn]] void reject(std::initializer_list<lf::detail::text_piece> why) {
  throw std::runtime_error(text(why));
}

/// Null if the key is absent or null, which the format uses for "unknown".
const json* optional_field(const json& object, const char* key) {
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

const json& required_field(const json& object, const char* key) {
  const json* const value = optional_field(object, key);
  if (value == nullptr) reject({"\"", key, "\" is missing"});
  return *value;
}

/// Takes 2.0 too, as some JSON writers have no integers.
std::int64_t as_integer(const json& value, const char* key, std::int64_t most) {
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number > static_cast<double>(most) || number != std::floor(number)) {
    reject({"\"", key, "\" is ", value.dump(), ", not a whole number from 0 to ", most});
  }
  return static_cast<std::int64_t>(number);
}

bool as_boolean(const json& value, const char* key) {
  if (!value.is_boolean()) reject({"\"", key, "\" is ", value.dump(), ", not true or false"});
  return value.get<bool>();
}

std::string as_string(const json& value, const char* key) {
  if (!value.is_string()) reject({"\"", key, "\" is ", value.dump(), ", not a string"});
  return value.get<std::string>();
}

lf::limits_source as_source(const json& value) {
  for (const auto& source : source_names) {
    if (value == source.second) return source.first;
  }
  reject({"\"source\" is ", value.dump(), ", not live, emulated, profile or custom"});
}

named_device device_from_json(const json& object) {
  if (!object.is_object()) reject({"it is not an object"});
  named_device device;
  lf::device_limits& gpu = device.limits;
  device.id = as_string(required_field(object, "id"), "id");
  gpu.set_name(as_string(required_field(object, "name"), "name"));
  for (const integer_field& field : integer_fields) {
    gpu.*field.member =
        static_cast<int>(as_integer(required_field(object, field.key), field.key, INT32_MAX));
  }
  if (const json* value = optional_field(object, "source")) gpu.source = as_source(*value);
  if (const json* value = optional_field(object, "integrated")) {
    gpu.integrated = as_boolean(*value, "integrated");
  }
  if (const json* value = optional_field(object, "cooperative_launch")) {
    gpu.cooperative_launch =
        as_boolean(*value, "cooperative_launch") ? lf::support::yes : lf::support::no;
  }
  if (const json* value = optional_field(object, "l2_bytes")) {
    gpu.l2_bytes = as_integer(*value, "l2_bytes", std::int64_t{1} << 40);
  }
  if (const json* value = optional_field(object, "evidence"))
    device.evidence = as_string(*value, "evidence");

  const lf::status valid = lf::validate(gpu);
  if (!valid.ok()) reject({valid.message().substr(0, valid.message().size() - 1)});
  return device;
}

std::vector<named_device> devices_from_json(const json& file) {
  const json* const format = file.is_object() ? optional_field(file, "format") : nullptr;
  if (format == nullptr || *format != format_name) {
    reject({"it is not a device file; `launchfit devices --json` writes one"});
  }
  const std::int64_t version = as_integer(required_field(file, "version"), "version", INT32_MAX);
  if (version != format_version) {
    reject(
        {"its format version is ", version, ", and this launchfit reads version ", format_version});
  }
  const json& list = required_field(file, "devices");
  if (!list.is_array() || list.empty())
    reject({"\"devices\" is not a list of one or more devices"});

  std::vector<named_device> devices;
  for (const json& entry : list) {
    try {
      devices.push_back(device_from_json(entry));
    } catch (const std::runtime_error& problem) {
      reject({"device ", devices.size() + 1, ": ", problem.what()});
    }
  }
  return devices;
}

}  // namespace

json device_to_json(const named_device& device) {
  const lf::device_limits& gpu = device.limits;
  json object{{"id", device.id}, {"name", static_cast<const char*>(gpu.name)}};
  for (const auto& source : source_names) {
    if (source.first == gpu.source) object["source"] = source.second;
  }
  for (const integer_field& field : integer_fields) object[field.key] = gpu.*field.member;
  object["integrated"] = gpu.integrated;
  object["cooperative_launch"] = gpu.cooperative_launch == lf::support::unknown
                                     ? json()
                                     : json(gpu.cooperative_launch == lf::support::yes);
  object["l2_bytes"] = gpu.l2_bytes == 0 ? json() : json(gpu.l2_bytes);
  if (!device.evidence.empty()) object["evidence"] = device.evidence;
  return object;
}

json device_file_to_json(const std::vector<named_device>& devices) {
  json list = json::array();
  for (const named_device& device : devices) list.push_back(device_to_json(device));
  return {{"format", format_name}, {"version", format_version}, {"devices", list}};
}

std::vector<named_device> read_device_file(const std::string& path) {
  try {
    const std::string content = text_stream(path).read_all(max_file_bytes);
    if (trimmed(content).empty()) reject({"it is empty"});
    std::stringbuf stream(content);
    return is_device_query(content) ? read_device_query(stream)
                                    : devices_from_json(parse_json(stream));
  } catch (const std::runtime_error& problem) {
    reject({"Cannot read ", path, ": ", problem.what(), "."});
  }
}

}  // namespace cli
