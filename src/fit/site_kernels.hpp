// Which kernels of the binary a site launches. None of it depends on the GPU, so it is found once.
#pragma once

#include "src/remedy/cause.hpp"
#include "src/sites/split_proof.hpp"

namespace cli {

struct launched_kernel {
  sites::named_kernel named;
  std::vector<const sites::instantiation*> built;  ///< Whatever their template arguments.
  sites::source_proof proof;

  bool is_pointer() const { return named.name.last.empty(); }
};

class site_kernels {
 public:
  site_kernels(const inventory& code, const sites::source_tree& sources)
      : index_(code), staleness_(code), prover_(sources) {}

  /// `kernel` is the expression that names it.
  const launched_kernel& at(const sites::site& site, const sites::placement& where,
                            sites::term kernel);

  /// No cause, unless the binary that holds this instantiation is older than its source.
  cause staleness_of(const launched_kernel& kernel, const sites::instantiation& built,
                     const sites::placement& where);

  bool is_kernel(const std::string& name) const { return index_.has(name); }

 private:
  sites::kernel_index index_;
  sites::staleness staleness_;
  sites::split_prover prover_;
  std::map<std::tuple<const sites::placement*, const sites::node*, const sites::context*>,
           launched_kernel>
      known_;
};

}  // namespace cli
