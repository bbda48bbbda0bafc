#include "src/splitting/thread_state.hpp"

namespace cli::splitting {
namespace {

/// A longer sum that is the same in both shapes is of no more use than one unknown.
constexpr std::size_t max_terms_kept = 4;

fact as_fact(value known) { return std::make_shared<const value>(std::move(known)); }

dependence dependence_of(const fact& known) { return known ? known->depends_on : 0; }

int same_low_bits_of(const fact& known) {
  return dependence_of(known) != 0 ? known->same_low_bits : INT32_MAX;
}

fact either(const fact& a, const fact& b) {
  if (a && b && a->equals(*b)) return a;
  const dependence on = dependence_of(a) | dependence_of(b);
  if (on == 0) return nullptr;
  value both = value::inexact(on);
  both.same_low_bits = std::min(same_low_bits_of(a), same_low_bits_of(b));
  return a && !a->exact && a->depends_on == on && a->same_low_bits == both.same_low_bits
             ? a
             : as_fact(both);
}

}  // namespace

// A product that is begun before a loop and ended after it has other addends in each round, but the
// same part that varies, which can still cancel.
fact merger::merged(std::size_t variable, const fact& a, const fact& b) {
  if (!a || !b || !a->exact || !b->exact || a->depends_on == 0 || a->equals(*b))
    return either(a, b);
  const int bits = code_->variable_bits[variable];
  const polynomial part = algebra_->varying_part(*a, bits);
  if (part.empty() || part != algebra_->varying_part(*b, bits)) return either(a, b);
  if (rests_.count(variable) == 0) rests_.emplace(variable, algebra_->unknown(bits, 0));
  const value both =
      algebra_->with_varying_part(part, a->depends_on | b->depends_on, rests_.at(variable), bits);
  if (!both.exact || algebra_->varying_part(both, bits) != part) return either(a, b);
  return both.equals(*a) ? a : as_fact(both);
}

bool merger::widen(fact_table& known, const fact_table& arriving) {
  bool changed = false;
  for (auto each = known.begin(); each != known.end();) {
    const auto other = arriving.find(each->first);
    const fact both =
        merged(each->first, each->second, other == arriving.end() ? nullptr : other->second);
    changed = changed || both != each->second;
    each->second = both;
    each = both ? std::next(each) : known.erase(each);
  }
  for (const auto& [variable, value] : arriving) {
    if (value->depends_on != 0 && known.count(variable) == 0) {
      known[variable] = either(nullptr, value);
      changed = true;
    }
  }
  return changed;
}

bool are_equal(const fact_table& a, const fact_table& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const auto& x, const auto& y) {
    return x.first == y.first && x.second->exact == y.second->exact &&
           x.second->depends_on == y.second->depends_on &&
           x.second->same_low_bits == y.second->same_low_bits;
  });
}

thread_state::thread_state(const program& code, algebra& arithmetic, const fact_table& at_start,
                           bool is_quick)
    : code_(code), algebra_(arithmetic), is_quick_(is_quick) {
  for (const auto& [variable, known] : at_start) slots_.emplace(variable, slot{known});
}

value thread_state::negation_of(const value& condition) const {
  return algebra_.add(value::constant(1), algebra_.multiply(condition, value::constant(-1)));
}

fact thread_state::fact_if(const slot& held, const value& condition) const {
  if (!held.condition) return held.otherwise;
  if (held.condition->equals(condition)) return held.when_true;
  if (held.condition->equals(negation_of(condition))) return held.otherwise;
  return either(held.when_true, held.otherwise);
}

fact_table thread_state::facts_if(const value& condition, const std::vector<bool>& marked) const {
  fact_table known;
  for (const auto& [variable, held] : slots_) {
    if (!marked[variable]) continue;
    if (fact each = fact_if(held, condition)) known.emplace(variable, std::move(each));
  }
  return known;
}

value thread_state::begin(const instruction& step) {
  evaluated_.clear();
  guard_ = value::constant(1);
  if (step.guard) guard_ = evaluate(*step.guard);
  return guard_;
}

value thread_state::read(std::size_t variable) {
  slot& held = slots_[variable];
  const fact known = fact_if(held, guard_);
  if (known && known->exact) return *known;
  // It gets a name, so that a later read is seen to give the same.
  value named = algebra_.unknown(code_.variable_bits[variable], dependence_of(known),
                                 same_low_bits_of(known));
  if (!held.condition) {
    held.otherwise = as_fact(named);
  } else if (held.condition->equals(guard_)) {
    held.when_true = as_fact(named);
  } else if (guard_.as_constant()) {
    held = {as_fact(named)};
  }
  return named;
}

void thread_state::write(std::size_t variable, value result) {
  if (result.depends_on == 0 && result.exact && result.exact->size() > max_terms_kept)
    result.exact.reset();
  const fact written = result.exact || result.depends_on != 0 ? as_fact(result) : nullptr;
  slot& held = slots_[variable];
  if (guard_.as_constant()) {
    held = {written};
  } else if (guard_.depends_on != 0) {
    held = {as_fact(value::inexact(guard_.depends_on))};
  } else {
    held = {fact_if(held, negation_of(guard_)), as_fact(guard_), written};
  }
}

void thread_state::assign(const std::vector<instruction::assignment>& assignments) {
  std::vector<value> results;
  results.reserve(assignments.size());
  for (const instruction::assignment& each : assignments)
    results.push_back(is_worth_computing(each.value) ? evaluate(each.value) : value::inexact(0));
  for (std::size_t i = 0; i < results.size(); ++i)
    write(assignments[i].variable, std::move(results[i]));
}

// NOLINTBEGIN(misc-no-recursion): an expression is as deep as one instruction's arithmetic.
void thread_state::survey(const expression& what, bool& may_vary, bool& is_constant) const {
  using kind = expression::kind;
  const auto number = static_cast<int>(what->number);
  if (what->what == kind::variable) {
    const auto held = slots_.find(static_cast<std::size_t>(number));
    const fact known = held != slots_.end() ? fact_if(held->second, guard_) : nullptr;
    may_vary = may_vary || dependence_of(known) != 0;
    is_constant = is_constant && known && known->as_constant();
  } else if (what->what == kind::place || what->what == kind::lookup ||
             what->what == kind::refusal) {
    may_vary = true;
  } else {
    for (const expression& operand : what->operands) survey(operand, may_vary, is_constant);
  }
}

bool thread_state::is_worth_computing(const expression& what) const {
  const expression& inner = what->what == expression::kind::low_bits ? what->operands[0] : what;
  if (!is_quick_ || inner->what == expression::kind::variable) return true;
  bool may_vary = false;
  bool is_constant = true;
  survey(what, may_vary, is_constant);
  return may_vary || is_constant;
}

bool thread_state::may_differ(const expression& what) const {
  bool may_vary = false;
  bool is_constant = true;
  survey(what, may_vary, is_constant);
  return may_vary;
}

value thread_state::evaluate(const expression& what) {
  if (what.is_constant()) return value::constant(what->number);
  const auto found = evaluated_.find(&*what);
  if (found != evaluated_.end()) return found->second;
  value result = compute(*what);
  return evaluated_[&*what] = std::move(result);
}

value thread_state::compute(const expression::node& node) {
  using kind = expression::kind;
  const auto operand = [&](std::size_t index) { return evaluate(node.operands[index]); };
  const auto number = static_cast<int>(node.number);
  switch (node.what) {
    case kind::variable: return read(static_cast<std::size_t>(number));
    case kind::place: return algebra_.read(static_cast<place>(number / 3), number % 3);
    case kind::sum: return algebra_.add(operand(0), operand(1));
    case kind::product: return algebra_.multiply(operand(0), operand(1));
    case kind::shift_right: return algebra_.shift_right(operand(0), number);
    case kind::low_bits: return algebra_.low_bits(operand(0), number);
    case kind::bitwise_or: return algebra_.bitwise_or(operand(0), operand(1));
    case kind::zero_test: return algebra_.zero_test(operand(0));
    case kind::unmodelled: {
      dependence on = 0;
      for (const expression& input : node.operands) on |= evaluate(input).depends_on;
      return value::inexact(on);
    }
    case kind::lookup: {
      const integer row = operand(0).as_constant().value_or(node.number - 1) - node.number;
      const bool is_listed = row >= 0 && row + 2 < static_cast<integer>(node.operands.size());
      return operand(is_listed ? static_cast<std::size_t>(row + 2) : 1);
    }
    default: throw not_splittable(*node.obstacle);
  }
}
// NOLINTEND(misc-no-recursion)

}  // namespace cli::splitting
