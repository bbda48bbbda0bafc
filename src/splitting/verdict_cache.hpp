// Verdicts on disk, in a file for each piece of code. It only saves time: whatever goes wrong with
// it, they are worked out again.
#pragma once

#include "src/io/filesystem.hpp"
#include "src/io/mapped_file.hpp"
#include "src/remedy/split_verdict.hpp"

namespace cli {

/// A key for these bytes.
std::string key_of(std::string_view bytes);
/// A key for this file as it is now, which takes no reading.
std::string key_of(const mapped_file& file);

class verdict_cache {
 public:
  verdict_cache();

  /// What is known of the code with this key.
  const split_verdicts& find(const std::string& key);
  void add(const std::string& key, const split_verdicts& more);

 private:
  fs::path path_of(const std::string& key) const;

  fs::path folder_;  ///< Empty without a home.
  std::map<std::string, split_verdicts> by_key_;
};

}  // namespace cli
