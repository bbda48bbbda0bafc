#include "src/splitting/verdict_cache.hpp"

#include <unistd.h>
#include <zlib.h>

#include <launchfit/model/text.hpp>

#include "src/io/json.hpp"
#include "src/io/replace_file.hpp"
#include "src/io/strings.hpp"

namespace cli {
namespace {

using launchfit::detail::text;

fs::path cache_folder() {
  const fs::path cache = environment_variable("XDG_CACHE_HOME");
  const fs::path home = environment_variable("HOME");
  if (cache.is_absolute()) return cache / "launchfit/verdicts";
  return home.is_absolute() ? home / ".cache/launchfit/verdicts" : fs::path();
}

/// A verdict holds only for the analysis that gave it.
std::string for_this_analysis(const std::string& key) {
  static const std::string analysis = key_of(mapped_file("/proc/self/exe"));
  return analysis + ' ' + key;
}

json entry_of(const std::string& key, const split_verdicts& verdicts) {
  // An object that keeps its order takes quadratic time to fill.
  json kernels = json::array();
  for (const auto& [symbol, verdict] : verdicts) {
    json by_axis = json::array();
    for (const split_obstacle& each : verdict.why_not)
      by_axis.push_back(json::array({each.kind, each.names}));
    kernels.push_back(json::array({symbol, by_axis, verdict.launch_bounds}));
  }
  json entry{{"format", "launchfit-verdicts"},
             {"version", 2},
             {"key", for_this_analysis(key)},
             {"kernels", kernels}};
  const std::string checksum = key_of(to_text(entry));
  entry["checksum"] = checksum;
  return entry;
}

/// Whoever else can write an entry could turn a no into a yes.
bool is_users_own(const struct stat& file) {
  return file.st_uid == geteuid() && (file.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

split_verdicts load(const fs::path& path, const std::string& key) try {
  if (!fs::is_regular_file(path)) return {};
  const mapped_file file(path);
  if (!is_users_own(file.status())) return {};
  const json entry = json::parse(file.bytes());
  split_verdicts verdicts;
  for (const json& kernel : entry.at("kernels")) {
    split_verdict& verdict = verdicts[kernel.at(0).get<std::string>()];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      kernel.at(1).at(axis).at(0).get_to(verdict.why_not[axis].kind);
      kernel.at(1).at(axis).at(1).get_to(verdict.why_not[axis].names);
    }
    kernel.at(2).get_to(verdict.launch_bounds);
  }
  return entry == entry_of(key, verdicts) ? verdicts : split_verdicts();
} catch (const std::exception&) {
  return {};
}

}  // namespace

// 96 bits and the length. The cache is the user's own, so only accidents can collide.
std::string key_of(std::string_view bytes) {
  uLong checksum = 0;
  for (std::size_t at = 0; at < bytes.size(); at += 1U << 30U) {
    const std::string_view part = bytes.substr(at, 1U << 30U);
    checksum = crc32(checksum, reinterpret_cast<const Bytef*>(part.data()),
                     static_cast<uInt>(part.size()));
  }
  return text({std::hash<std::string_view>()(bytes), "-", checksum, "-", bytes.size()});
}

// Any change to a file sets its ctime, which no program can set back.
std::string key_of(const mapped_file& file) {
  const struct stat& status = file.status();
  return text({status.st_dev, "-", status.st_ino, "-", status.st_size, "-", status.st_mtim.tv_sec,
               "-", status.st_ctim.tv_sec, ".", status.st_ctim.tv_nsec});
}

verdict_cache::verdict_cache() : folder_(cache_folder()) {}

fs::path verdict_cache::path_of(const std::string& key) const {
  return folder_ / (key_of(for_this_analysis(key)) + ".json");
}

const split_verdicts& verdict_cache::find(const std::string& key) {
  const auto [known, is_new] = by_key_.try_emplace(key);
  if (is_new && !folder_.empty()) known->second = load(path_of(key), key);
  return known->second;
}

void verdict_cache::add(const std::string& key, const split_verdicts& more) try {
  find(key);
  by_key_[key].insert(more.begin(), more.end());
  if (folder_.empty()) return;
  fs::create_directories(folder_);
  replace_private_file(path_of(key), to_text(entry_of(key, by_key_[key])));
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): as in a read-only home.
}

}  // namespace cli
