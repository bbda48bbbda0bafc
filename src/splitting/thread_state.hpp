// What is known of one thread's variables, in two shapes at once.
#pragma once

#include <map>
#include <memory>

#include "src/splitting/algebra.hpp"
#include "src/splitting/program.hpp"

namespace cli::splitting {

using fact = std::shared_ptr<const value>;

/// A variable that is not listed is the same in both shapes, and otherwise unknown.
using fact_table = std::map<std::size_t, fact>;

/// Merges what is known on the paths that meet at one place.
class merger {
 public:
  merger(const program& code, algebra& arithmetic) : code_(&code), algebra_(&arithmetic) {}

  /// Makes `known` also cover what `arriving` says. Returns whether that changed it.
  bool widen(fact_table& known, const fact_table& arriving);

 private:
  fact merged(std::size_t variable, const fact& a, const fact& b);

  const program* code_;
  algebra* algebra_;
  std::map<std::size_t, value> rests_;  ///< For each variable, its part that does not vary.
};

bool are_equal(const fact_table& a, const fact_table& b);

/// Follows straight-line code. Evaluating a refusal throws not_splittable.
class thread_state {
 public:
  /// To be quick, it leaves out the arithmetic on values that are the same in both shapes. That
  /// makes no verdict wrong, and few needless.
  thread_state(const program& code, algebra& arithmetic, const fact_table& at_start,
               bool is_quick = false);

  /// Starts on an instruction, and returns its guard. What follows assumes that this holds.
  value begin(const instruction& step);
  value evaluate(const expression& what);
  /// False if all that it reads is the same in both shapes.
  bool may_differ(const expression& what) const;
  void assign(const std::vector<instruction::assignment>& assignments);
  void write(std::size_t variable, value result);

  /// Of the variables that are marked, given that `condition` holds.
  fact_table facts_if(const value& condition, const std::vector<bool>& marked) const;

  value negation_of(const value& condition) const;

 private:
  /// Compilers reuse a register under a predicate, and read it only under that predicate. To merge
  /// the two values at once would make the new one as doubtful as the old.
  struct slot {
    fact otherwise;
    fact condition;
    fact when_true;
  };

  fact fact_if(const slot& held, const value& condition) const;
  value read(std::size_t variable);
  bool is_worth_computing(const expression& what) const;
  void survey(const expression& what, bool& may_vary, bool& is_constant) const;
  value compute(const expression::node& node);

  const program& code_;
  algebra& algebra_;
  bool is_quick_;
  std::map<std::size_t, slot> slots_;
  value guard_;
  /// An unknown that one instruction uses twice is the same unknown.
  std::map<const expression::node*, value> evaluated_;
};

}  // namespace cli::splitting
