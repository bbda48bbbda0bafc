// A binary shows one build of a kernel, and lf::split in the source holds for every build. This is
// the part of the proof that the binary cannot give.
#pragma once

#include "src/remedy/split_verdict.hpp"
#include "src/sites/device_code.hpp"

namespace cli::sites {

struct source_proof {
  /// Allows an axis if the binary's verdict on it carries over to all builds and users of the site.
  split_verdict carries_over;
  std::set<const source_file*> files;  ///< What the kernel is made of.
};

class split_prover {
 public:
  explicit split_prover(const source_tree& sources) : sources_(&sources), finder_(sources) {}

  source_proof of(const site& at, const named_kernel& kernel,
                  const std::vector<const instantiation*>& built);

 private:
  std::string unnamed_user_of(const site& at, const device_code& code, const compile_flags& flags,
                              bool is_template) const;

  const source_tree* sources_;
  device_code_finder finder_;
};

}  // namespace cli::sites
