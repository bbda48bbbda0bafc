// Works out what can be known of an expression without running the program.
// evaluator.cpp has the expressions, and variables.cpp follows a variable through statements.
#pragma once

#include <map>
#include <set>

#include "src/sites/builtin_types.hpp"
#include "src/sites/names.hpp"

namespace cli::sites {

/// What a result rests on, besides the sources.
struct caveats {
  std::string undefined_name;  ///< The first that is declared in no file that was read.
  std::string open_name;       ///< The first whose value hangs on an #if that is undecided.
  std::optional<doubted_default> doubt;  ///< The first macro that may have another value.
  bool may_differ_by_build = false;      ///< It rests on a -D, or on something under an #if.
};

class evaluator {
 public:
  /// Values are those that hold when `site` is reached.
  evaluator(const names& scope, term site) : names_(&scope), site_(site) {}

  /// Lets `name` be that number or type, as a kernel's symbol shows it to be.
  void bind(term name, const std::string& spelling);

  shape value_of(term expression);

  /// The values that the expressions can have together. In `dim3(x, 512 / x)` each axis can be
  /// 512, but not both, so there is a case for each x.
  std::vector<std::vector<shape>> cases_of(const std::vector<term>& expressions);

  /// Null unless it is known to be one.
  const builtin_type* builtin_type_of(term type, int depth = 0) const;

  /// False only if the conditions around it rule it out.
  bool may_reach(term code);

  const caveats& noticed() const { return noticed_; }

 private:
  using variable_key = std::pair<const node*, const context*>;
  using binding_key = std::pair<std::string_view, const node*>;

  binding_key key_for(term name) const;
  shape compute(term expression);
  range operand(term expression, std::string_view field);
  shape of_expansions(term use, const std::vector<term>& bodies);
  shape of_name(term name);
  shape of_member(term access);
  shape of_list(term list);
  shape of_call(term call);
  shape of_function(term call, const node& function);
  range of_sizeof(term expression) const;
  shape converted(const shape& value, term type) const;

  shape of_variable(term variable, term use);
  shape first_value(term variable);
  shape of_enumerator(term variable);
  shape carried_to(term use, term variable, shape value);
  shape entering(term inner, term variable, shape value);
  shape after_those_before(term inner, term variable, const shape& value);
  shape after(term statement, term variable, const shape& value);
  shape after_branches(term statement, term variable, const shape& value);
  shape after_assignment(term assignment, term variable, shape value);
  shape after_any_of(const std::vector<const node*>& changes, term variable, shape value);
  shape given_that(term condition, bool truth, term variable, shape value);
  range entering_case(term label, range value);

  const names* names_;
  term site_;
  std::map<binding_key, std::string> bindings_;
  std::map<variable_key, range> assumed_;
  std::pair<variable_key, range> to_enumerate_;  ///< The first variable with few values.
  /// By statement and variable: the value where its block starts, and where the statement does.
  std::map<std::tuple<const node*, const context*, variable_key, bool>, std::pair<shape, shape>>
      before_;
  caveats noticed_;
  bool is_narrowing_ = false;
  int depth_ = 0;
  int steps_ = 0;
};

}  // namespace cli::sites
