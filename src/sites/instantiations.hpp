// Matches the kernel that a site names with the symbols of a binary.
#pragma once

#include <map>
#include <optional>

#include "src/code/inventory.hpp"
#include "src/sites/evaluator.hpp"
#include "src/sites/find_sites.hpp"

namespace cli::sites {

/// A kernel of the binary, taken apart.
struct instantiation {
  std::string symbol;  ///< Its key in the inventory.
  std::string source;  ///< Its source file's name, up to the first dot, as far as the binary tells.
  std::vector<std::string> scopes;
  std::vector<std::string> template_arguments;
  std::optional<std::vector<std::string>> parameters;  ///< An extern "C" symbol has none.
};

/// A kernel as a site names it, once macros and variables are looked through.
struct named_kernel {
  const names* scope = nullptr;
  term syntax;
  spelled_name name;  ///< Empty for a pointer that is set at run time.
  std::vector<const node*> declarations;
  std::optional<std::vector<term>> arguments;  ///< Nothing if a macro or a pack hides their number.
};

named_kernel kernel_named(term kernel, const site& at, const placement& where);

class kernel_index {
 public:
  explicit kernel_index(const inventory& code);

  /// All that the name can stand for, whatever the template arguments.
  std::vector<const instantiation*> named(const named_kernel& kernel) const;
  bool has(const std::string& name) const { return by_name_.count(name) != 0; }

 private:
  std::multimap<std::string, instantiation, std::less<>> by_name_;
};

/// Whether the site's arguments allow that instantiation. If so, `values` learns what its template
/// arguments are.
bool match(const named_kernel& kernel, const instantiation& candidate, evaluator& values);

struct stale_binary {
  std::string binary;
  std::string newer_source;
};

/// Says so if the binary that has this kernel is older than a source that the unit reads, or than
/// one that the kernel is made of.
class staleness {
 public:
  explicit staleness(const inventory& code) : code_(&code) {}

  std::optional<stale_binary> of(const instantiation& kernel, const unit& within,
                                 const std::set<const source_file*>& made_of);

 private:
  const inventory* code_;
  std::map<const unit*, std::pair<fs::file_time_type, std::string>> newest_;
};

}  // namespace cli::sites
