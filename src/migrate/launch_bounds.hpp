// Gives a kernel __launch_bounds__, so that its compiler keeps within the registers that a GPU has.
// Bounds also make every larger launch fail, so they are as large as any launch could be.
#pragma once

#include "src/fit/site_judge.hpp"
#include "src/migrate/edits.hpp"
#include "src/migrate/kernel_mentions.hpp"

namespace cli::migrate {

/// A site, and its findings on every device.
struct judged_site {
  const sites::site* at;
  std::vector<finding> findings;
};

/// Why bounds are 1024 threads, whatever the blocks that were seen.
struct unseen_launch {
  enum kind_type { none, unknown_block, other_use, unnamed_file, c_linkage };

  kind_type kind = none;
  sites::position place;

  explicit operator bool() const { return kind != none; }
};

struct bounded_kernel {
  std::string name;
  std::int64_t threads = 0;
  std::string written_as;  ///< That number, or the template parameter that holds each block.
  unseen_launch why_largest;
  bool had_bounds = false;
  std::vector<kernel_declaration> declarations;
  std::multimap<const sites::source_file*, edit> edits;
};

class bounds_writer {
 public:
  bounds_writer(const sites::source_tree& sources, const std::vector<judged_site>& all,
                site_kernels& kernels);

  /// For the kernel with that symbol, and all others from its template. Throws cannot_rewrite.
  bounded_kernel bounds_for(const std::string& symbol) const;

  /// Whether both are instantiations of one kernel of the source.
  static bool is_same_kernel(const bounded_kernel& one, const bounded_kernel& other) {
    return one.declarations[0].whole == other.declarations[0].whole;
  }

 private:
  /// One kernel, as one use of a site names it.
  struct launch_of {
    const judged_site* site;
    const sites::placement* where;
    const launched_kernel* kernel;
  };

  unseen_launch launch_beyond_sites(const kernel_mentions& mentions, const std::string& name) const;
  void size_for_sites(const kernel_mentions& mentions, bounded_kernel& bounded) const;
  std::optional<std::size_t> parameter_with_block(const kernel_mentions& mentions,
                                                  const std::string& name) const;
  static bool may_launch(const launch_of& launch, const kernel_mentions& mentions);

  const sites::source_tree* sources_;
  std::multimap<std::string, launch_of, std::less<>> by_name_;
};

}  // namespace cli::migrate
