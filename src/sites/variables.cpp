// Follows a variable from its declaration to a use: through assignments, and through the conditions
// that must hold to get there.
#include "src/sites/evaluator.hpp"

namespace cli::sites {
namespace {

constexpr double max_values_to_enumerate = 1024;

bool is_loop(const node& each) {
  return each.is_any({"for_statement", "for_range_loop", "while_statement", "do_statement"}) ||
         (each.is("function_definition") && !is_function(each));
}

bool is_jump(const node& statement) {
  if (statement.is_any({"compound_statement", "case_statement"}))
    return !statement.children().empty() && is_jump(*statement.children().back());
  return statement.is_any(
      {"return_statement", "throw_statement", "break_statement", "continue_statement"});
}

bool is_mention(const node* expression, const node& variable) {
  return expression != nullptr && without_parentheses(*expression).text() == variable.text();
}

/// The statements of the same block that run before this one.
std::vector<const node*> statements_before(const node& inner) {
  if (inner.is("case_statement") ||
      (is_conditional(*inner.parent) && inner.is_field("alternative")))
    return {};
  return inner.parent->children_if(
      [&](const node& each) { return each.is_named && each.to <= inner.from; });
}

bool is_branch(const node& inner) {
  return inner.parent->is_any({"if_statement", "conditional_expression"}) &&
         !inner.is_field("condition");
}

term subject_of_switch(term label) {
  return label.at(label.syntax->inside({"switch_statement"})->child("condition")->child("value"));
}

bool is_case(const node& inner) {
  return inner.is("case_statement") && inner.parent->parent != nullptr &&
         inner.parent->parent->is("switch_statement");
}

}  // namespace

shape evaluator::of_variable(term variable, term use) {
  const node& name = *variable.syntax;
  const node& declaration = declaration_of(name);
  if (declaration.is("enumerator")) return of_enumerator(variable);
  const bool is_fixed = names_->never_changes(name);
  const node* const scope = name.inside(
      {"compound_statement", "function_definition", "lambda_expression", "field_declaration_list"});
  const bool is_member = scope != nullptr && scope->is("field_declaration_list");
  const bool is_shared = scope == nullptr || is_member || declaration.says("static");
  if ((is_shared && !is_fixed) || (is_member && !declaration.says("static")) ||
      !indirection_of(name).empty() || declaration.has_error) {
    return {};
  }
  if (is_shared) return first_value(variable);
  if (names_->has_label(*scope)) return is_fixed ? first_value(variable) : shape{};

  shape value = carried_to(use, variable, first_value(variable));
  if (is_fixed && !is_narrowing_) {
    // What the way to the site says of it was already true when it was read.
    is_narrowing_ = true;
    value = carried_to(site_, variable, value);
    is_narrowing_ = false;
  }
  return value;
}

shape evaluator::first_value(term variable) {
  const node& declaration = declaration_of(*variable.syntax);
  const term type = variable.at(declaration.child("type"));
  const node* const initializer = initializer_of(*variable.syntax);
  shape value;
  if (const term given = names::argument_for(variable); given.syntax != nullptr) {
    value = value_of(given);
  } else if (initializer != nullptr) {
    value = value_of(variable.at(initializer));
  } else if (declaration.is("declaration") && !declaration.says("extern")) {
    value = declaration.text_of("type") == "dim3" ? shape(range::exactly(1)) : shape::none();
  }
  value = converted(value, type);

  const variable_key key{variable.syntax, variable.in};
  if (assumed_.count(key) != 0) return both(value.x(), assumed_.at(key));
  const double choices = value.x().most - value.x().least + 1;
  const bool is_integer = value.axes[1].most == 1 && value.axes[2].most == 1;
  if (to_enumerate_.first.first == nullptr && is_integer && !is_narrowing_ && choices > 1 &&
      choices <= max_values_to_enumerate) {
    to_enumerate_ = {key, value.x()};
  }
  return value;
}

shape evaluator::of_enumerator(term variable) {
  const node& own = *variable.syntax->parent;
  const node* start = nullptr;
  double count = -1;
  for (const node* each : own.parent->children()) {
    if (!each->is("enumerator")) return {};
    count = each->child("value") != nullptr ? 0 : count + 1;
    if (each->child("value") != nullptr) start = each->child("value");
    if (each == &own) break;
  }
  return apply("+", start != nullptr ? value_of(variable.at(start)).x() : range::exactly(0),
               range::exactly(count));
}

shape evaluator::carried_to(term use, term variable, shape value) {
  while (use.in != variable.in) {
    if (use.in == nullptr) return value;
    const node* const body = use.in->definition->child("value");
    const node* const code = body != nullptr ? body->file->as_statements(*body) : nullptr;
    if (code != nullptr && !names_->changes_to(*variable.syntax, *code).empty()) return {};
    use = use.in->use;
  }
  const node* const scope =
      variable.syntax->inside({"compound_statement", "function_definition", "lambda_expression"});
  if (!scope->holds(*use.syntax)) return value;
  std::vector<const node*> way;
  for (const node* inner = use.syntax; inner != nullptr && inner != scope; inner = inner->parent)
    way.push_back(inner);
  for (auto inner = way.rbegin(); inner != way.rend(); ++inner)
    value = entering(use.at(*inner), variable, value);
  return value;
}

/// From the value where the parent of `inner` starts, to that where `inner` does.
shape evaluator::entering(term inner, term variable, shape value) {
  const node& code = *inner.syntax;
  const node& above = *code.parent;
  const node& name = *variable.syntax;
  if (code.holds(name) || (above.is("assignment_expression") && code.is_field("right")))
    return value;
  if (is_loop(above)) return after_any_of(names_->changes_to(name, above), variable, value);
  if (above.is("lambda_expression") && !above.holds(name)) {
    // It may be called at any later time.
    std::vector<const node*> changes = names_->changes_to(
        name, *name.inside({"compound_statement", "function_definition", "lambda_expression"}));
    changes.erase(changes.begin(),
                  std::find_if(changes.begin(), changes.end(),
                               [&](const node* each) { return each->from >= above.from; }));
    return after_any_of(changes, variable, value);
  }
  if (is_branch(code)) {
    const term condition = inner.at(above.child("condition"));
    return given_that(condition, code.is_field("consequence"), variable,
                      after(condition, variable, value));
  }
  if (is_case(code)) {
    if (is_mention(subject_of_switch(inner).syntax, name)) value = entering_case(inner, value.x());
    const std::vector<const node*> cases = above.children();
    for (auto each = std::find(cases.rbegin(), cases.rend(), &code) + 1;
         each != cases.rend() && !is_jump(**each); ++each) {
      value = after_any_of(names_->changes_to(name, **each), variable, value);
    }
    return value;
  }
  return after_those_before(inner, variable, value);
}

/// A statement may read the variable that it assigns, so each one's result is kept.
shape evaluator::after_those_before(term inner, term variable, const shape& value) {
  const auto key_of = [&](const node* statement) {
    return std::make_tuple(statement, inner.in, variable_key(variable.syntax, variable.in),
                           is_narrowing_);
  };
  const auto is_known = [&](const node* statement) {
    const auto found = before_.find(key_of(statement));
    return found != before_.end() && found->second.first.axes == value.axes;
  };
  if (is_known(inner.syntax)) return before_.at(key_of(inner.syntax)).second;
  const std::vector<const node*> earlier = statements_before(*inner.syntax);
  const auto last_known = std::find_if(earlier.rbegin(), earlier.rend(), is_known);
  shape result = last_known != earlier.rend() ? before_.at(key_of(*last_known)).second : value;
  for (auto each = last_known.base() - (last_known != earlier.rend() ? 1 : 0);
       each != earlier.end(); ++each) {
    before_[key_of(*each)] = {value, result};
    if ((*each)->from > variable.syntax->from) result = after(inner.at(*each), variable, result);
  }
  before_[key_of(inner.syntax)] = {value, result};
  return result;
}

shape evaluator::after(term statement, term variable, const shape& value) {
  const node& code = *statement.syntax;
  const node& name = *variable.syntax;
  if (code.is_any({"return_statement", "throw_statement"})) return shape::none();
  const std::vector<const node*>& changes = names_->changes_to(name, code);
  if (changes.empty() && !holds(code.text(), name.text()) && !is_jump(code)) return value;
  const bool has_namesake = std::any_of(changes.begin(), changes.end(), [&](const node* each) {
    return each->text() == name.text() && !names_->refers_to(*each, name);
  });
  const bool jumps_within = std::any_of(code.begin(), code.end(), [](const node& each) {
    return each.is_any({"break_statement", "continue_statement"});
  });
  if (has_namesake || (code.has_error && !changes.empty())) return {};
  if (jumps_within) return after_any_of(changes, variable, value);

  if (code.is("if_statement") || (is_conditional(code) && !code.is("preproc_else")))
    return after_branches(statement, variable, value);
  if (code.is("assignment_expression") && changes.size() == 1)
    return after_assignment(statement, variable, value);
  if (!code.is_any({"compound_statement", "else_clause", "expression_statement", "preproc_else"}))
    return after_any_of(changes, variable, value);
  shape result = value;
  for (const node* inner : code.children()) result = after(statement.at(inner), variable, result);
  return result;
}

shape evaluator::after_branches(term statement, term variable, const shape& value) {
  const node& code = *statement.syntax;
  range truth = names_->in_unit().truth_of(code);
  shape first = value;
  shape second = value;
  if (code.is("if_statement")) {
    const term condition = statement.part("condition");
    truth = value_of(condition).x();
    first = given_that(condition, true, variable, after(condition, variable, value));
    second = given_that(condition, false, variable, after(condition, variable, value));
  } else if (!truth.is_exact() && noticed_.open_name.empty() &&
             !names_->changes_to(*variable.syntax, code).empty()) {
    noticed_.open_name = variable.syntax->text();
  }
  for (const node* inner : code.children()) {
    if (inner->is_field("condition") || inner->is_field("name")) continue;
    shape& branch = inner->is_field("alternative") ? second : first;
    branch = after(statement.at(inner), variable, branch);
  }
  return either(truth.is_false() ? shape::none() : first, truth.is_true() ? shape::none() : second);
}

shape evaluator::after_assignment(term assignment, term variable, shape value) {
  const node& left = *assignment.syntax->child("left");
  const std::string_view operation = assignment.syntax->text_of("operator");
  const std::string_view member = left.text_of("field");
  const bool is_whole = is_mention(&left, *variable.syntax);
  if (!is_whole && !(is_among(member, {"x", "y", "z"}) &&
                     is_mention(left.child("argument"), *variable.syntax))) {
    return {};
  }
  shape given = value_of(assignment.part("right"));
  range& axis = value.axes.at(is_whole ? 0 : static_cast<std::size_t>(member[0] - 'x'));
  if (operation != "=") given = apply(operation.substr(0, operation.size() - 1), axis, given.x());
  axis = given.x();
  return is_whole ? converted(given, variable.at(declaration_of(*variable.syntax).child("type")))
                  : value;
}

/// When it is not known which of the changes happen, nor how often.
shape evaluator::after_any_of(const std::vector<const node*>& changes, term variable, shape value) {
  for (const node* mention : changes) {
    const node& change = *mention->parent;
    if (mention->text() != variable.syntax->text() || !change.is("assignment_expression") ||
        change.text_of("operator") != "=" || holds(change.text_of("right"), mention->text())) {
      return {};
    }
    value = either(value, after_assignment(variable.at(&change), variable, value));
  }
  return value;
}

shape evaluator::given_that(term condition, bool truth, term variable, shape value) {
  if (condition.syntax->is("condition_clause")) condition = condition.part("value");
  if (condition.syntax == nullptr || condition.syntax->has_error) return value;
  const node& test = without_parentheses(*condition.syntax);
  condition.syntax = &test;
  const std::string_view operation = test.text_of("operator");
  if (operation == "!") return given_that(condition.part("argument"), !truth, variable, value);
  if (operation == (truth ? "&&" : "||")) {
    value = given_that(condition.part("left"), truth, variable, value);
    return given_that(condition.part("right"), truth, variable, value);
  }
  const bool is_left = is_mention(test.child("left"), *variable.syntax);
  if (opposite_of(operation).empty() ||
      is_left == is_mention(test.child("right"), *variable.syntax) ||
      !names_->refers_to(test, *variable.syntax)) {
    return value;
  }
  std::string comparison(truth ? operation : opposite_of(operation));
  if (!is_left && !is_among(comparison, {"==", "!="}))
    comparison[0] = comparison[0] == '<' ? '>' : '<';
  value.axes[0] = where(value.x(), comparison, operand(condition, is_left ? "right" : "left"));
  return value;
}

/// Those values of a switch's subject that get to the statements of this case.
range evaluator::entering_case(term label, range value) {
  const std::vector<const node*> cases = label.syntax->parent->children();
  std::vector<range> labels;
  for (const node* each : cases) {
    if (!each->is("case_statement")) return value;
    if (each->child("value") != nullptr) labels.push_back(operand(label.at(each), "value"));
  }
  range unlabelled = value;
  for (std::size_t pass = 0; pass < labels.size(); ++pass) {
    for (const range each : labels) unlabelled = where(unlabelled, "!=", each);
  }
  range entering = range::none();
  for (auto each = std::find(cases.rbegin(), cases.rend(), label.syntax);
       each != cases.rend() && (*each == label.syntax || !is_jump(**each)); ++each) {
    const bool is_default = (*each)->child("value") == nullptr;
    entering =
        either(entering, is_default ? unlabelled : both(value, operand(label.at(*each), "value")));
  }
  return entering;
}

bool evaluator::may_reach(term code) {
  const node* const function = function_around(*code.syntax);
  if (function != nullptr && names_->has_label(*function)) return true;
  if (names_->in_unit().is_compiled(*code.syntax).is_false()) return false;
  for (const node* inner = code.syntax; inner->parent != nullptr && inner != function;
       inner = inner->parent) {
    if (is_branch(*inner)) {
      const range truth = operand(code.at(inner->parent), "condition");
      if (inner->is_field("consequence") ? truth.is_false() : truth.is_true()) return false;
    }
    if (is_case(*inner) &&
        entering_case(code.at(inner), value_of(subject_of_switch(code.at(inner))).x()).is_none())
      return false;
    if (!inner->parent->is("compound_statement")) continue;
    for (const node* earlier : statements_before(*inner)) {
      if (earlier->is("if_statement") && is_jump(*earlier->child("consequence")) &&
          operand(code.at(earlier), "condition").is_true())
        return false;
    }
  }
  return true;
}

}  // namespace cli::sites
