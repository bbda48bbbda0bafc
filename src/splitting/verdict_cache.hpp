// Verdicts in memory and on disk, for each piece of code.
#pragma once

#include "src/io/disk_cache.hpp"
#include "src/remedy/split_verdict.hpp"

namespace cli {

class verdict_cache {
 public:
  /// What is known of the code with this key.
  const split_verdicts& find(const std::string& key);
  void add(const std::string& key, const split_verdicts& more);

 private:
  disk_cache on_disk_{"verdicts"};
  std::map<std::string, split_verdicts> by_key_;
};

}  // namespace cli
