// Finds the places in the sources that launch a kernel.
#pragma once

#include <deque>

#include "src/sites/names.hpp"
#include "src/sites/source_tree.hpp"

namespace cli::sites {

/// A site as one translation unit sees it, in one use of the macro or template that it is in.
struct placement {
  const names* scope = nullptr;
  term call;
};

struct site {
  const source_file* file = nullptr;
  std::size_t offset = 0;
  const node* call = nullptr;      ///< Null for a <<< in code that the parser could not read.
  const node* chevrons = nullptr;  ///< Null for a call of launchfit or of a launcher.
  const launcher* through = nullptr;
  std::vector<placement> placements;  ///< None if the preprocessor drops it.

  position where() const { return file->position_of(offset); }
  const node& kernel() const;
  /// The kernel's own. Empty if they are in an array.
  std::vector<const node*> arguments() const;
};

/// A quick look at the text, which spares parsing most files.
bool may_launch(std::string_view text, const std::vector<launcher>& launchers);

/// The name of the function, if the node calls one of launchfit's. Otherwise it is empty.
std::string_view launchfit_function_of(const node& call);

class site_list {
 public:
  explicit site_list(const source_tree& sources);

  /// By file, and in order there.
  const std::vector<site>& all() const { return sites_; }

 private:
  void place(site& found, const source_tree& sources);

  std::map<const unit*, names> scopes_;
  std::vector<site> sites_;
};

/// Throws std::runtime_error if the sources were all read, and launch nothing.
void require_launches(const site_list& found, const source_tree& sources,
                      const source_options& options);

}  // namespace cli::sites
