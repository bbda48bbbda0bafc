// The source that a kernel is made of, in every branch of the preprocessor. It is gathered by name
// alone, so it errs towards too much.
#pragma once

#include "src/sites/instantiations.hpp"

namespace cli::sites {

struct device_code {
  /// Functions, classes, variables, aliases and macros, with the kernel's own definitions first.
  /// Empty if those were not found.
  std::vector<const node*> definitions;
  std::set<const source_file*> files;
  /// Unless empty, another build may compile other code, as this name or #if decides.
  std::string varies_with;
  /// Unless empty, a function that may matter and was not found.
  std::string unseen_callee;
};

/// Visits a definition's nodes. For a macro those are its body's; returns false if that is no code.
bool visit_code(const node& definition, const std::function<void(const node&)>& visit);

class device_code_finder {
 public:
  explicit device_code_finder(const source_tree& sources) : sources_(&sources) {}

  /// `built` are the kernel's instantiations, whose symbols name its functors.
  device_code find(const named_kernel& kernel, const node& call,
                   const std::vector<const instantiation*>& built);

 private:
  class search;
  using definitions_by_name = std::multimap<std::string_view, const node*>;

  const definitions_by_name& definitions_in(const source_file& file);

  const source_tree* sources_;
  std::map<const source_file*, definitions_by_name> by_file_;
};

}  // namespace cli::sites
