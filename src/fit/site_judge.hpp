// Judges a launch in the sources at the block that it really has.
#pragma once

#include "src/fit/finding.hpp"
#include "src/fit/site_kernels.hpp"
#include "src/sites/launch_work.hpp"
#include "src/sites/stated_limits.hpp"

namespace cli {

class site_judge {
 public:
  /// `block` and `shared_bytes` stand in for what is known only at run time, and stated in no
  /// comment.
  site_judge(const inventory& code, const sites::source_tree& sources,
             std::optional<launchfit::extents> block = {},
             std::optional<std::int64_t> shared_bytes = {})
      : code_(&code),
        kernels_(code, sources),
        sources_(&sources),
        block_(block),
        shared_bytes_(shared_bytes) {}

  /// A finding for each instantiation that the site may launch.
  std::vector<finding> judge(const sites::site& at, const launchfit::device_limits& gpu);

  /// Whether a site that has been judged names this kernel.
  bool has_seen_launch_of(const std::string& symbol) const { return launched_.count(symbol) != 0; }

  site_kernels& kernels() { return kernels_; }

 private:
  std::vector<finding> of_launch(const sites::site& at, const sites::placement& where,
                                 const sites::written_launch& launch,
                                 const launchfit::device_limits& gpu);
  finding of_instantiation(const std::string& symbol, const sites::written_work& work,
                           sites::evaluator& values, const sites::stated_limits& stated,
                           const launchfit::device_limits& gpu);
  bool is_opted_in(std::string_view kernel) const;

  const inventory* code_;
  site_kernels kernels_;
  const sites::source_tree* sources_;
  std::optional<launchfit::extents> block_;
  std::optional<std::int64_t> shared_bytes_;
  std::set<std::string> launched_;
};

}  // namespace cli
