// All that an audit finds for one device: of the files' kernels, a trace's launches, or the sites.
#pragma once

#include "src/devices/named_device.hpp"
#include "src/fit/kernel_judge.hpp"
#include "src/fit/site_judge.hpp"

namespace cli::audit {

struct device_findings {
  named_device device;
  std::vector<std::string> notes;
  std::vector<finding> findings;      ///< Worst first.
  std::vector<finding> of_libraries;  ///< NVIDIA's, which have no say in the exit status.
  std::int64_t excluded = 0;

  template <class Predicate>
  std::ptrdiff_t count_if(Predicate holds_for) const {
    return std::count_if(findings.begin(), findings.end(), holds_for);
  }
  std::ptrdiff_t count(outcome result) const {
    return count_if([&](const finding& item) { return item.fit.result == result; });
  }
  std::ptrdiff_t count_without_code() const {
    return count_if([](const finding& item) { return !item.loads; });
  }
  std::ptrdiff_t count_in_baseline() const {
    return count_if([](const finding& item) { return item.is_in_baseline; });
  }

  void sort_worst_first();
};

/// --filter and --exclude.
struct selection {
  std::string filter;
  std::vector<std::string> excluded;

  bool excludes(const std::string& name) const;
  /// Counts in `all` what it excludes.
  bool takes(const finding& item, device_findings& all) const;
};

device_findings judge_kernels(const named_device& device, const inventory& code,
                              const kernel_question& question, const selection& wanted);

device_findings judge_launches(const named_device& device, const inventory& code,
                               const std::vector<traced_launch>& launches, const selection& wanted);

/// With the binary's other kernels too, where a block could be too large for them.
device_findings judge_sites(const named_device& device, const inventory& code, site_judge& judge,
                            const std::vector<sites::site>& found, const selection& wanted);

}  // namespace cli::audit
