// Gathers what the decision on one launch needs, from the driver and the helper, and keeps it for
// the kernel's next launch. No lock is held while either is asked.
#pragma once

#include "src/preload/registry.hpp"

namespace preload {

class review {
 public:
  /// Throws std::runtime_error if the helper has ended.
  review(const launch& asked, bool was_rejected);

  kernel& code() const { return *code_; }
  /// Empty if the driver does not know the kernel. The decision is then to pass the launch on.
  const kernel_facts& facts() const { return known_; }
  const decision& decided() const { return decided_; }
  /// The decision's remedy, with its twin.
  recipe remedy() const;

 private:
  bool read_facts(bool reread);
  void learn(const decision& wanting);
  void compile_twin(const cli::twin_spec& spec);
  void keep_facts();

  const launch& asked_;
  std::shared_ptr<kernel> code_;
  handle context_;
  int device_;
  kernel_facts known_{};
  std::vector<std::shared_ptr<twin>> twins_;
  decision decided_;
};

/// Whether a launch may skip the review, by what an earlier one found. Some options examine each.
bool may_take_shortcuts();

}  // namespace preload
