// Decides, for each kernel or recorded launch, whether it fits a GPU.
#pragma once

#include <algorithm>
#include <launchfit/model/work.hpp>
#include <optional>
#include <string>
#include <vector>

#include "src/analysis/split_verdict.hpp"
#include "src/code/inventory.hpp"
#include "src/code/trace.hpp"
#include "src/io/strings.hpp"
#include "src/named_device.hpp"

namespace cli {

/// Worst first. Only `fails` and `fits` are verdicts; the two `likely` ones rest on borrowed
/// figures.
enum class outcome { fails, likely_fails, unknown, likely_fits, fits };

/// What a site's source says of its block.
enum class block_source { constant, bounded, run_time, launchfit };

struct site_facts {
  std::string file;
  int line = 0;
  int column = 0;
  block_source block = block_source::run_time;
};

struct finding {
  std::string name;
  std::string symbol;
  std::string file;
  outcome result = outcome::unknown;
  bool loads = true;                  ///< False if the files hold no code that the GPU can load.
  std::optional<kernel_build> build;  ///< Whose figures were used.
  launchfit::kernel_resources resources;  ///< Those figures, as they would be on this GPU.
  launchfit::extents block;
  launchfit::extents grid;
  std::int64_t dynamic_shared_bytes = 0;
  int max_block = 0;
  std::int64_t launches = 0;  ///< In the trace.
  std::string launched_by;    ///< The operator, if the trace names it.
  std::string library;
  std::string site;
  std::optional<site_facts> in_source;
  bool is_known = false;                  ///< The baseline has it too.
  std::vector<std::string> code_symbols;  ///< Of the kernels in the files that it may stand for.
  std::optional<split_verdict> splitting;
  launchfit::axes split_along;  ///< If its site says lf::split, the axes that may be cut.
  split_verdict
      carries_over;  ///< From this build to all builds of its site, as `migrate` requires.
  std::string cause;
  std::string fix;
};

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
    return count_if([&](const finding& item) { return item.result == result; });
  }
  std::ptrdiff_t count_without_code() const {
    return count_if([](const finding& item) { return !item.loads; });
  }
  std::ptrdiff_t count_known() const {
    return count_if([](const finding& item) { return item.is_known; });
  }
};

/// --filter and --exclude.
struct selection {
  std::string filter;
  std::vector<std::string> excluded;

  bool excludes(const std::string& name) const {
    return std::any_of(excluded.begin(), excluded.end(),
                       [&](const std::string& part) { return holds(name, part); });
  }

  /// Counts in `all` what it excludes.
  bool takes(const finding& item, device_findings& all) const {
    if (!holds(item.name, filter) && !holds(item.symbol, filter)) return false;
    const bool left_out = excludes(item.name) || excludes(item.symbol);
    all.excluded += left_out ? 1 : 0;
    return !left_out;
  }
};

struct audit_question {
  std::optional<launchfit::extents> block =
      launchfit::extents(1024);  ///< Nothing: the block that launchfit would choose.
  std::int64_t shared_bytes = 0;
  selection kernels;
  std::optional<launchfit::work> work;  ///< Takes the place of `block`.
};

finding judge_kernel(const launchfit::device_limits& gpu, const inventory& all,
                     const kernel_code& code, const audit_question& question, finding item);

device_findings judge_kernels(const named_device& device, const inventory& code,
                              const audit_question& question);

device_findings judge_launches(const named_device& device,
                               const std::vector<traced_launch>& launches, const inventory& code,
                               const selection& kernels);

}  // namespace cli
