// Results on disk, in a file for each key. It only saves time: whatever goes wrong with it, they
// are worked out again. An entry holds only for the build of the command that wrote it.
#pragma once

#include <optional>

#include "src/io/filesystem.hpp"
#include "src/io/json.hpp"
#include "src/io/mapped_file.hpp"

namespace cli {

/// A key for these bytes.
std::string key_of(std::string_view bytes);
/// A key for this file as it is now, which takes no reading.
std::string key_of(const mapped_file& file);

class disk_cache {
 public:
  /// `name` is that of its folder in ~/.cache/launchfit.
  explicit disk_cache(std::string name);

  std::optional<json> find(const std::string& key) const;
  void store(const std::string& key, const json& value) const;

 private:
  json entry_of(const std::string& key, const json& value) const;
  fs::path path_of(const std::string& key) const;

  std::string name_;
  fs::path folder_;  ///< Empty without a home.
};

}  // namespace cli
