// Google Benchmark's JSON, with what a report needs to know of the run. docs/benchmarks.md has the
// format.
#pragma once

#include <string>

#include "bench/harness/settings.hpp"

namespace bench {

/// Throws now what would otherwise stop the writing after minutes of measuring.
void check_writable(const std::string& path);

class result_file {
 public:
  /// Asks the GPU now, so that a kernel that faults later cannot cost the results.
  result_file(const settings& given, int confined_sms);

  /// `reported` is the JSON reporter's output. The file appears whole or not at all.
  void write(const std::string& reported) const;

 private:
  std::string path_;
  std::string description_;
};

}  // namespace bench
