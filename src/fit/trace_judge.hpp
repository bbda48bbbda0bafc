// Judges the launches of a trace, each at its own shape.
#pragma once

#include "src/fit/finding.hpp"

namespace cli {

class trace_judge {
 public:
  /// Where `code` has a launch's kernel, its figures take the place of the recorded ones.
  explicit trace_judge(const inventory& code);

  /// The finding refers to `launch`.
  finding judge(const launchfit::device_limits& gpu, const traced_launch& launch) const;

 private:
  const inventory* code_;
  /// Kernels of one name in several anonymous namespaces look alike in a trace.
  std::map<std::string, std::vector<std::string>> symbols_by_name_;
};

}  // namespace cli
