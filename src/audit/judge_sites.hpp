// Judges each launch in the sources at the block that it really has.
#pragma once

#include "src/audit/judge.hpp"
#include "src/sites/instantiations.hpp"
#include "src/sites/launch_work.hpp"
#include "src/sites/split_proof.hpp"

namespace cli {

class site_judge {
 public:
  /// `block` and `shared_bytes` stand in for what is known only at run time.
  site_judge(const inventory& code, const sites::source_tree& sources,
             std::optional<launchfit::extents> block, std::optional<std::int64_t> shared_bytes)
      : code_(&code),
        kernels_(code),
        staleness_(code),
        prover_(sources),
        has_opt_in_(sources.has_opt_in()),
        block_(block),
        shared_bytes_(shared_bytes) {}

  /// A finding for each instantiation that the site may launch.
  std::vector<finding> one(const sites::site& at, const launchfit::device_limits& gpu);

  /// With the binary's other kernels too, where a block could be too large for them.
  device_findings all_of(const std::vector<sites::site>& found, const named_device& device,
                         const selection& wanted);

 private:
  std::vector<finding> of_launch(const sites::site& at, const sites::placement& where,
                                 const sites::written_launch& launch,
                                 const launchfit::device_limits& gpu);
  finding of_instantiation(const std::string& symbol, const sites::written_work& work,
                           sites::evaluator& values, const launchfit::device_limits& gpu);

  const inventory* code_;
  sites::kernel_index kernels_;
  sites::staleness staleness_;
  sites::split_prover prover_;
  bool has_opt_in_;
  std::optional<launchfit::extents> block_;
  std::optional<std::int64_t> shared_bytes_;
  std::set<std::string> launched_;
};

}  // namespace cli
