#include "src/io/disk_cache.hpp"

#include <unistd.h>
#include <zlib.h>

#include <launchfit/model/text.hpp>

#include "src/io/replace_file.hpp"
#include "src/io/strings.hpp"

namespace cli {
namespace {

std::string for_this_build(const std::string& key) {
  static const std::string build = key_of(mapped_file("/proc/self/exe"));
  return build + ' ' + key;
}

/// Whoever else can write an entry could turn a no into a yes, or put code into the program.
bool is_users_own(const struct stat& file) {
  return file.st_uid == geteuid() && (file.st_mode & (S_IWGRP | S_IWOTH)) == 0;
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
  return launchfit::detail::text(
      {std::hash<std::string_view>()(bytes), "-", checksum, "-", bytes.size()});
}

// Any change to a file sets its ctime, which no program can set back.
std::string key_of(const mapped_file& file) {
  const struct stat& status = file.status();
  return launchfit::detail::text({status.st_dev, "-", status.st_ino, "-", status.st_size, "-",
                                  status.st_mtim.tv_sec, "-", status.st_ctim.tv_sec, ".",
                                  status.st_ctim.tv_nsec});
}

disk_cache::disk_cache(std::string name) : name_(std::move(name)) {
  const fs::path cache = environment_variable("XDG_CACHE_HOME");
  const fs::path home = environment_variable("HOME");
  if (home.is_absolute()) folder_ = home / ".cache/launchfit" / name_;
  if (cache.is_absolute()) folder_ = cache / "launchfit" / name_;
}

json disk_cache::entry_of(const std::string& key, const json& value) const {
  json entry{{"format", "launchfit-" + name_},
             {"version", 2},
             {"key", for_this_build(key)},
             {"kernels", value}};
  const std::string checksum = key_of(to_text(entry));
  entry["checksum"] = checksum;
  return entry;
}

fs::path disk_cache::path_of(const std::string& key) const {
  return folder_ / (key_of(for_this_build(key)) + ".json");
}

std::optional<json> disk_cache::find(const std::string& key) const try {
  if (folder_.empty() || !fs::is_regular_file(path_of(key))) return {};
  const mapped_file file(path_of(key));
  if (!is_users_own(file.status())) return {};
  const json entry = json::parse(file.bytes());
  if (entry != entry_of(key, entry.at("kernels"))) return {};
  return std::make_optional(entry.at("kernels"));
} catch (const std::exception&) {
  return {};
}

void disk_cache::store(const std::string& key, const json& value) const try {
  if (folder_.empty()) return;
  fs::create_directories(folder_);
  replace_private_file(path_of(key), to_text(entry_of(key, value)));
} catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): as in a read-only home.
}

}  // namespace cli
