// The findings of an earlier audit, which a later one does not fail on again.
#pragma once

#include <map>
#include <set>
#include <string>

#include "src/audit/findings.hpp"

namespace cli::audit {

class baseline {
 public:
  /// Reads the output of `audit --json`. Throws std::runtime_error with the cause.
  explicit baseline(const std::string& path);

  void mark_known(device_findings& gpu) const;

 private:
  std::map<std::string, std::multiset<std::string>> keys_by_device_;
};

}  // namespace cli::audit
