#include "src/sites/evaluator.hpp"

namespace cli::sites {
namespace {

// Beyond any of these, a value is unknown.
constexpr int max_expression_depth = 100;
constexpr int max_steps = 20000;
constexpr std::size_t max_cases = 2048;

int tightness_of(const node& expression) {
  if (expression.is("conditional_expression")) return 0;
  if (!expression.is("binary_expression")) return 4;
  const std::string_view operation = expression.text_of("operator");
  return is_among(operation, {"*", "/", "%"}) ? 3 : is_among(operation, {"+", "-"}) ? 2 : 1;
}

/// With `#define N 64 + 64`, `N * 2` is not 256.
bool stays_whole(const node& body, const node& use) {
  const node& above = *use.parent;
  if (above.is_any({"unary_expression", "cast_expression"})) return tightness_of(body) == 4;
  if (above.is("conditional_expression")) return tightness_of(body) > 0;
  if (!above.is("binary_expression")) return true;
  return tightness_of(body) > tightness_of(above) ||
         (tightness_of(body) == tightness_of(above) && tightness_of(body) > 1 &&
          use.is_field("left"));
}

/// "min" for `a < b ? a : b`, or "max", or else null.
const char* choice_made_by(const node& conditional) {
  const node& test = without_parentheses(*conditional.child("condition"));
  const std::string_view relation = test.text_of("operator");
  if (!test.is("binary_expression") || !is_among(relation, {"<", "<=", ">", ">="}) ||
      conditional.child("consequence") == nullptr)
    return nullptr;
  const auto bare = [](const node& holder, const char* field) {
    return without_parentheses(*holder.child(field)).text();
  };
  const std::pair compared(bare(test, "left"), bare(test, "right"));
  const std::pair chosen(bare(conditional, "consequence"), bare(conditional, "alternative"));
  if (chosen != compared && std::pair(chosen.second, chosen.first) != compared) return nullptr;
  return (relation[0] == '<') == (chosen == compared) ? "min" : "max";
}

/// Whether another build may have another definition, and still have this use.
bool is_set_by_build(const node& definition, const node& use) {
  const node* const condition = condition_around(definition);
  return definition.file->path().empty() ||
         (condition != nullptr && condition != condition_around(use));
}

/// What CUDA and ATen define alike for every GPU.
range well_known(std::string_view name) {
  if (is_among(name, {"warpSize", "warp_size", "C10_WARP_SIZE"})) return range::exactly(32);
  return name == "maxThreadsPerBlock" ? range::exactly(1024) : range{};
}

}  // namespace

evaluator::binding_key evaluator::key_for(term name) const {
  const std::vector<term> declared = names_->declarations(name);
  return {name.syntax->text(), declared.empty() ? nullptr : declared[0].syntax};
}

void evaluator::bind(term name, const std::string& spelling) {
  bindings_[key_for(name)] = spelling;
  before_.clear();
}

shape evaluator::value_of(term expression) {
  if (depth_ == 0) steps_ = 0;
  if (expression.syntax != nullptr) expression.syntax = as_expression(*expression.syntax);
  if (expression.syntax == nullptr || depth_ == max_expression_depth || ++steps_ > max_steps)
    return {};
  ++depth_;
  const shape value = compute(expression.at(&without_parentheses(*expression.syntax)));
  --depth_;
  return value;
}

std::vector<std::vector<shape>> evaluator::cases_of(const std::vector<term>& expressions) {
  std::vector<std::vector<shape>> cases;
  std::vector<std::map<variable_key, range>> waiting{{}};
  while (!waiting.empty()) {
    assumed_ = std::move(waiting.back());
    waiting.pop_back();
    to_enumerate_ = {};
    before_.clear();
    std::vector<shape> values;
    std::ptrdiff_t inexact = 0;
    for (const term each : expressions) {
      values.push_back(value_of(each));
      for (const range axis : values.back().axes)
        inexact += axis.least < axis.most && axis.most < unbounded ? 1 : 0;
    }
    const auto [variable, choices] = to_enumerate_;
    if (inexact < 2 || variable.first == nullptr || cases.size() + waiting.size() > max_cases) {
      cases.push_back(std::move(values));
      continue;
    }
    for (int step = 0; choices.least + step <= choices.most; ++step) {
      if (!choices.may_be(choices.least + step)) continue;
      waiting.push_back(assumed_);
      waiting.back()[variable] = range::exactly(choices.least + step);
    }
  }
  assumed_.clear();
  before_.clear();
  return cases;
}

range evaluator::operand(term expression, std::string_view field) {
  return value_of(expression.part(field)).x();
}

shape evaluator::compute(term expression) {
  const node& syntax = *expression.syntax;
  // The grammar wants a type before the braces in <<<{1, 2}, ...>>>.
  if (syntax.is("compound_literal_expression"))
    return converted(value_of(expression.part("value")), expression.part("type"));
  if (syntax.has_error) return {};
  if (syntax.is_any({"number_literal", "true", "false"})) return value_of_literal(syntax.text());
  if (syntax.is_any({"identifier", "qualified_identifier"})) return of_name(expression);
  if (syntax.is_any({"initializer_list", "argument_list", "parameter_list"}))
    return of_list(expression);
  if (syntax.is("call_expression")) return of_call(expression);
  if (syntax.is("field_expression")) return of_member(expression);
  if (syntax.is("sizeof_expression")) return of_sizeof(expression);
  if (syntax.is("condition_clause")) return value_of(expression.part("value"));
  if (syntax.is("cast_expression"))
    return converted(value_of(expression.part("value")), expression.part("type"));
  if (syntax.is("unary_expression"))
    return apply(syntax.text_of("operator"), operand(expression, "argument"));
  if (syntax.is("binary_expression")) {
    const range left = operand(expression, "left");
    return apply(syntax.text_of("operator"), left, operand(expression, "right"));
  }
  if (!syntax.is("conditional_expression")) return {};
  if (const char* const choice = choice_made_by(syntax))
    return apply(choice, operand(expression, "consequence"), operand(expression, "alternative"));
  const range condition = operand(expression, "condition");
  const shape first =
      condition.is_false() ? shape::none() : value_of(expression.part("consequence"));
  return either(first,
                condition.is_true() ? shape::none() : value_of(expression.part("alternative")));
}

shape evaluator::of_expansions(term use, const std::vector<term>& bodies) {
  shape value = shape::none();
  for (const term body : bodies) {
    if (body.syntax == nullptr || !stays_whole(*body.syntax, *use.syntax)) return {};
    value = either(value, value_of(body));
    if (!use.syntax->is("call_expression") && is_set_by_build(*body.syntax, *use.syntax))
      noticed_.may_differ_by_build = true;
    if (body.in != nullptr && !noticed_.doubt)
      noticed_.doubt = names_->in_unit().doubt_about(*body.in->definition);
  }
  if (bodies.size() > 1 && !value.is_exact() && noticed_.open_name.empty())
    noticed_.open_name = bodies[0].in->definition->text_of("name");
  return value;
}

shape evaluator::of_name(term name) {
  const auto bound = bindings_.find(key_for(name));
  if (bound != bindings_.end()) return value_of_literal(bound->second);
  const std::vector<term> bodies = names_->expansions(name);
  const std::string_view last = name_in(*name.syntax).last;
  if (last == "C10_WARP_SIZE") return well_known(last);
  if (!bodies.empty()) return of_expansions(name, bodies);

  const std::vector<term> declared = names_->declarations(name);
  if (declared.empty()) {
    if (well_known(last).is_exact()) return well_known(last);
    // CUDA's own constants are compared with what only a run shows.
    if (noticed_.undefined_name.empty() && !matches_any(std::string(last), {"cuda[A-Z]*"}))
      noticed_.undefined_name = name.syntax->text();
    return {};
  }
  shape value = shape::none();
  for (const term variable : declared) {
    value = either(value, of_variable(variable, name));
    if (is_set_by_build(*variable.syntax, *name.syntax)) noticed_.may_differ_by_build = true;
  }
  const bool is_open = !names_->in_unit().is_compiled(*declared[0].syntax).is_true();
  if (declared.size() > 1 && is_open && !value.is_exact() && noticed_.open_name.empty())
    noticed_.open_name = last;
  return value;
}

shape evaluator::of_member(term access) {
  const std::string_view member = access.syntax->text_of("field");
  if (!is_among(member, {"x", "y", "z"})) return well_known(member);
  return value_of(access.part("argument")).axes.at(static_cast<std::size_t>(member[0] - 'x'));
}

shape evaluator::of_list(term list) {
  const std::vector<const node*> items = list.syntax->children();
  if (items.size() == 1) return value_of(list.at(items[0]));
  if (items.empty() || items.size() > 3) return {};
  shape value(range{});
  for (std::size_t axis = 0; axis < items.size(); ++axis)
    value.axes[axis] = value_of(list.at(items[axis])).x();
  return value;
}

shape evaluator::of_call(term call) {
  const std::vector<term> bodies = names_->expansions(call);
  if (!bodies.empty()) return of_expansions(call, bodies);
  const term callee = call.part("function");
  const spelled_name name = name_in(*callee.syntax);
  const term list = call.part("arguments");
  const std::vector<const node*> given = list.syntax->children();
  const auto argument = [&](std::size_t index) { return value_of(call.at(given[index])).x(); };

  if (is_among(name.last, {"dim3", "make_uint3"})) return value_of(list);
  if (name.last == "static_cast" && name.template_arguments != nullptr)
    return converted(value_of(list), call.at(name.template_arguments->children().at(0)));
  if (builtin_type_of(callee) != nullptr) return converted(value_of(list), callee);
  if (is_among(name.last, {"min", "max"}) && given.size() == 2)
    return apply(name.last, argument(0), argument(1));
  if (name.last == "clamp" && given.size() == 3)
    return apply("min", apply("max", argument(0), argument(1)), argument(2));
  if (given.empty() && well_known(name.last).is_exact()) return well_known(name.last);

  shape value = shape::none();
  bool has_body = false;
  for (const term function : names_->declarations(callee)) {
    const node* const parameters = parameter_list_of(*function.syntax);
    if (parameters == nullptr) return {};
    if (declaration_of(*function.syntax).child("body") == nullptr) continue;
    if (parameters_in(*parameters).size() < given.size()) continue;
    has_body = true;
    value = either(value, of_function(call, *function.syntax));
  }
  return has_body ? value : shape{};
}

shape evaluator::of_function(term call, const node& function) {
  const node& definition = declaration_of(function);
  if (definition.has_error || definition.says("virtual")) return {};
  const term inside{&definition, names_->enter(call.part("function"), function)};
  shape value = shape::none();
  for (const node& each : definition) {
    if (!each.is("return_statement") || each.children().empty() ||
        each.inside({"lambda_expression", "function_definition"})->is("lambda_expression") ||
        !may_reach(inside.at(&each))) {
      continue;
    }
    value = either(value, value_of(inside.at(each.children()[0])));
  }
  return converted(value, inside.part("type"));
}

range evaluator::of_sizeof(term expression) const {
  const node* const type = expression.syntax->children().at(0);
  if (type->text().back() == '*') return range::exactly(8);
  const builtin_type* const builtin = builtin_type_of(expression.at(&without_parentheses(*type)));
  return builtin != nullptr ? range::exactly(builtin->bytes) : range{};
}

const builtin_type* evaluator::builtin_type_of(term type, int depth) const {
  if (type.syntax == nullptr || depth == max_expression_depth) return nullptr;
  if (const builtin_type* const named = builtin_type_named(type.syntax->text())) return named;
  if (type.syntax->is("type_descriptor") && type.syntax->children().size() == 1)
    type = type.part("type");
  if (!type.syntax->is_any({"identifier", "type_identifier"})) return nullptr;
  const auto bound = bindings_.find(key_for(type));
  if (bound != bindings_.end()) return builtin_type_named(bound->second);

  std::vector<term> meanings = names_->expansions(type);
  if (meanings.empty()) {
    for (const term declared : names_->declarations(type)) {
      const node& declaration = declaration_of(*declared.syntax);
      const bool is_alias = declaration.is_any({"alias_declaration", "type_definition"}) &&
                            indirection_of(*declared.syntax).empty() && !declaration.says("const");
      // AT_DISPATCH declares its own scalar_t, where it cannot be seen.
      const bool may_be_hidden =
          type.syntax->text() == "scalar_t" &&
          type.syntax->inside({"lambda_expression"}) != declaration.inside({"lambda_expression"});
      meanings.push_back(may_be_hidden ? term{}
                         : is_alias    ? declared.at(declaration.child("type"))
                                       : names::argument_for(declared));
    }
  }
  return meanings.size() == 1 ? builtin_type_of(meanings[0], depth + 1) : nullptr;
}

shape evaluator::converted(const shape& value, term type) const {
  const builtin_type* const builtin = builtin_type_of(type);
  if (builtin == nullptr || value.x().is_none()) return value;
  if (builtin->name == std::string_view("bool")) return apply("!", apply("!", value.x()));
  if (!builtin->is_integer()) return range{};
  // A block or a size that is negative fails on every GPU, so only the upper end can wrap.
  const range holds = builtin->values();
  const bool wraps = value.x().most > holds.most || value.x().most < holds.least;
  const bool is_open_ended = value.x().most == unbounded && builtin->bytes >= 4;
  return both(wraps && !is_open_ended ? range{} : value.x(),
              {holds.least < 0 ? -unbounded : 0, unbounded});
}

}  // namespace cli::sites
