#include "src/audit/baseline.hpp"

#include <stdexcept>

#include "src/audit/report.hpp"
#include "src/io/json.hpp"
#include "src/io/text_stream.hpp"

namespace cli::audit {
namespace {

constexpr int device_depth = 2;
constexpr int kernel_depth = 4;

/// Files move and registers drift from build to build, and neither makes a finding new.
std::string key_of(const json& kernel) {
  const std::string result = kernel.at("result");
  const bool fails = result == "fails" || result == "likely_fails";
  return to_text({result, kernel.at("name").get<std::string>(), kernel.at("has_code").get<bool>(),
                  fails ? json(kernel.at("block").get<std::vector<std::int64_t>>()) : json()});
}

}  // namespace

baseline::baseline(const std::string& path) {
  const char* const other_file = "it is not a baseline; `launchfit audit --json` writes one";
  text_stream text(path);
  if (text.peek().empty()) throw std::runtime_error("it is empty");
  std::multiset<std::string> keys;
  const auto take = [&](int depth, const json& object) {
    try {
      if (depth == kernel_depth && object.contains("result")) {
        if (object["result"] != "fits") keys.insert(key_of(object));
        return false;
      }
      if (depth == device_depth && object.contains("kernels"))
        keys_by_device_[object.at("device").at("id").get<std::string>()] = std::exchange(keys, {});
    } catch (const json::exception&) {
      throw std::runtime_error(other_file);
    }
    return true;
  };
  json file = parse_json(text, take);
  if (!file.is_object() || file["format"] != "launchfit-audit")
    throw std::runtime_error(other_file);
  if (file["version"] != 1) {
    throw std::runtime_error("its format version is " + file["version"].dump() +
                             ", and this launchfit reads version 1");
  }
}

void baseline::mark_known(device_findings& gpu) const {
  const auto found = keys_by_device_.find(gpu.device.id);
  if (found == keys_by_device_.end()) {
    gpu.notes.push_back("The baseline has no " + gpu.device.id + ", so every finding is new.");
    return;
  }
  // Each entry serves once, since kernels in anonymous namespaces may share a name.
  std::multiset<std::string> unused = found->second;
  for (finding& item : gpu.findings) {
    // Someone can read a site whose size is known only at run time, but not code that is missing.
    const bool is_unread = item.fit.result == outcome::unknown && !(item.in_source && item.build);
    if (item.fit.result == outcome::fits || is_unread) continue;
    const auto key = unused.find(key_of(finding_to_json(item)));
    item.is_in_baseline = key != unused.end();
    if (item.is_in_baseline) unused.erase(key);
  }
}

}  // namespace cli::audit
