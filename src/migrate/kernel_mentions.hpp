// Every place where the sources name a kernel: its declarations, and whatever else could launch it.
#pragma once

#include "src/sites/instantiations.hpp"

namespace cli::migrate {

/// A prototype, the definition, or an explicit specialisation.
struct kernel_declaration {
  const sites::node* whole;
  const sites::node* declarator;  ///< From its name on.
  std::vector<const sites::node*> template_parameters;
  const sites::node* specialised_for = nullptr;  ///< The arguments after its name.

  /// What stands before its name.
  std::string_view head() const { return whole->text().substr(0, declarator->from - whole->from); }
};

struct kernel_mentions {
  std::vector<kernel_declaration> declarations;
  /// Those that are no declaration, no comment and no question to CUDA, as offsets in their files.
  std::vector<std::pair<const sites::source_file*, std::size_t>> uses;
  std::string unnamed_file;  ///< One of the project that has its name, and may launch it.
  bool has_c_linkage = false;
};

/// Of the kernel that `built` was compiled from. Overloads that cannot be told from it count too.
kernel_mentions mentions_of(const sites::named_kernel& kernel, const sites::instantiation& built,
                            const sites::source_tree& sources);

}  // namespace cli::migrate
