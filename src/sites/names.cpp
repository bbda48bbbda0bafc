#include "src/sites/names.hpp"

#include "src/sites/builtin_types.hpp"

namespace cli::sites {
namespace {

constexpr int max_chain_length = 32;

/// Where the code stands once macros are expanded.
term outside_macros(term code) {
  while (code.in != nullptr && code.in->is_macro()) code = code.in->use;
  return code;
}

/// A macro's arguments are text, whatever the parser made of them.
void bind_macro_arguments(const node& use, const node& parameters, context& made) {
  std::string_view rest = std::string_view(use.file->text()).substr(use.to);
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n\\"), rest.size()));
  const std::vector<std::string_view> given =
      starts_with(rest, "(") ? items_of_list(rest) : std::vector<std::string_view>();
  std::size_t index = 0;
  for (const node* parameter : parameters.children()) {
    made.arguments[parameter->text()] =
        index < given.size() ? use.file->as_expression(use, given[index]) : nullptr;
    ++index;
  }
}

void bind_in_order(const std::vector<const node*>& parameters, const node* list, context& made) {
  const std::vector<const node*> given =
      list != nullptr ? list->children() : std::vector<const node*>();
  if (std::any_of(given.begin(), given.end(),
                  [](const node* each) { return holds(each->text(), "..."); }))
    return;
  for (std::size_t index = 0; index < parameters.size(); ++index)
    made.arguments[name_of_parameter(*parameters[index])] =
        index < given.size() ? given[index] : nullptr;
}

void bind_call_arguments(const node& use, const node& function, context& made) {
  const node* callee = &use;
  while (callee->parent->is_any({"template_function", "qualified_identifier"}))
    callee = callee->parent;
  const node& parameters = *parameter_list_of(function);
  bind_in_order(template_parameters_of(function), name_in(*callee).template_arguments, made);
  // One that the parameters mention is deduced, and does not take its default.
  for (const node& each : parameters) {
    const auto mentioned = made.arguments.find(each.text());
    if (mentioned != made.arguments.end() && mentioned->second == nullptr)
      made.arguments.erase(mentioned);
  }
  if (callee->is_field("function"))
    bind_in_order(parameters_in(parameters), callee->parent->child("arguments"), made);
}

bool is_constant(const node& variable) {
  const node& declaration = declaration_of(variable);
  return declaration.is("enumerator") || declaration.parent->is("template_parameter_list") ||
         declaration.says("constexpr") ||
         (declaration.says("const") && !holds(indirection_of(variable), "&"));
}

bool assigns(const node& code) {
  return std::any_of(code.begin(), code.end(), [](const node& each) {
    return each.is_any({"assignment_expression", "update_expression", "ERROR"});
  });
}

/// A local name, with what the other branches of its #if declare by that name.
std::vector<const node*> with_other_branches(const node& local, const node& use,
                                             const unit& within) {
  const node* branches = &local;
  for (const node* above = &local; above != nullptr; above = above->parent) {
    if (is_conditional(*above) && !above->holds(use)) branches = above;
  }
  if (branches == &local) return {&local};
  std::vector<const node*> found;
  for (const node& each : *branches) {
    for (const node* other : names_declared_by(each)) {
      if (other->text() == local.text() && is_conditional(*each.parent) &&
          !within.is_compiled(each).is_false())
        found.push_back(other);
    }
  }
  return found;
}

}  // namespace

const context* names::enter(term use, const node& definition) const {
  const auto [entry, is_new] = contexts_.try_emplace({use.syntax, use.in, &definition});
  context& made = entry->second;
  if (!is_new) return &made;
  made.use = use;
  made.definition = &definition;
  if (!made.is_macro()) {
    bind_call_arguments(*use.syntax, definition, made);
  } else if (const node* const parameters = definition.child("parameters")) {
    bind_macro_arguments(*use.syntax, *parameters, made);
  }
  return &made;
}

std::vector<const node*> names::macros(term name) const {
  std::vector<const node*> found =
      unit_->macros_named(name.syntax->text(), *outside_macros(name).syntax);
  // A macro is not expanded within itself.
  for (const context* each = name.in; each != nullptr && each->is_macro(); each = each->use.in)
    found.erase(std::remove(found.begin(), found.end(), each->definition), found.end());
  return found;
}

std::vector<term> names::expansions(term use) const {
  const bool is_call = use.syntax->is("call_expression");
  const term name = is_call ? use.part("function") : use;
  if (!name.syntax->is_any({"identifier", "type_identifier"})) return {};
  if (!is_call && use.in != nullptr && use.in->is_macro()) {
    const auto argument = use.in->arguments.find(name.syntax->text());
    if (argument != use.in->arguments.end()) return {use.in->use.at(argument->second)};
  }
  std::vector<term> bodies;
  for (const node* definition : macros(name)) {
    if (definition->is("preproc_function_def") != is_call) continue;
    const node* const body = definition->child("value");
    bodies.push_back({body != nullptr ? as_expression(*body) : nullptr, enter(name, *definition)});
  }
  return bodies;
}

bool names::may_be_several(term argument) const {
  if (argument.syntax == nullptr || argument.syntax->text() == "__VA_ARGS__" ||
      argument.syntax->is_any({"parameter_pack_expansion", "comma_expression"})) {
    return true;
  }
  const std::vector<term> bodies = expansions(argument);
  return std::any_of(bodies.begin(), bodies.end(), [&](term body) { return may_be_several(body); });
}

std::vector<term> names::declarations(term name) const {
  const auto [known, is_new] = declarations_.try_emplace({name.syntax, name.in});
  if (is_new) known->second = find_declarations(name);
  return known->second;
}

std::vector<term> names::find_declarations(term name) const {
  const spelled_name spelled = name_in(*name.syntax);
  std::vector<term> found;
  for (term use = name; spelled.scopes.empty(); use = use.in->use) {
    if (const node* const local = find_local(spelled.last, *use.syntax)) {
      for (const node* each : with_other_branches(*local, *use.syntax, *unit_))
        found.push_back(use.at(each));
      if (!found.empty()) return found;
    }
    if (use.in == nullptr || !use.in->is_macro()) break;
  }
  for (const node* global : unit_->globals_named(spelled, *outside_macros(name).syntax))
    found.push_back({global, nullptr});
  return found;
}

bool names::refers_to(const node& use, const node& variable) const {
  const auto [known, is_new] = refers_.try_emplace({&use, &variable});
  if (is_new) known->second = find_local(variable.text(), use) == &variable;
  return known->second;
}

term names::argument_for(term declared) {
  if (declared.in == nullptr || declared.in->is_macro()) return {};
  const node& function = *declared.in->definition;
  const node* const list = declaration_of(*declared.syntax).parent;
  const bool is_its_own =
      list == parameter_list_of(function) ||
      (list->is("template_parameter_list") && list->parent == declaration_of(function).parent);
  const auto given = declared.in->arguments.find(declared.syntax->text());
  if (!is_its_own || given == declared.in->arguments.end()) return {};
  return given->second != nullptr
             ? declared.in->use.at(given->second)
             : declared.at(default_of_parameter(declaration_of(*declared.syntax)));
}

term names::origin_of(term expression) const {
  for (int step = 0; step < max_chain_length; ++step) {
    expression.syntax = &without_parentheses(*expression.syntax);
    std::vector<term> next = expansions(expression);
    if (next.empty() && expression.syntax->is("identifier")) {
      for (const term declared : declarations(expression)) {
        const bool is_alias =
            parameter_list_of(*declared.syntax) == nullptr && never_changes(*declared.syntax);
        const term given = argument_for(declared);
        next.push_back(!is_alias                 ? term{}
                       : given.syntax != nullptr ? given
                                                 : declared.at(initializer_of(*declared.syntax)));
      }
    }
    if (next.size() != 1 || next[0].syntax == nullptr) break;
    expression = next[0];
  }
  return expression;
}

bool names::is_changed_by_call(const node& call, const node& argument) const {
  if (!call.is("call_expression") || call.child_of_kind("kernel_call_syntax") != nullptr)
    return call.is("init_declarator") && !holds(call.parent->text_of("type"), "dim3");
  const node& callee = *call.child("function");
  const std::string name(
      name_in(callee.is("field_expression") ? *callee.child("field") : callee).last);
  if (callee.is("primitive_type") || builtin_type_named(name) != nullptr ||
      matches_any(name, {"@(min|max|clamp|dim3|static_cast|?(f)printf|ceil_div|ATenCeilDiv)",
                         "*@(CHECK|ASSERT|assert)*", "cuda[A-Z]*", "?(try_)@(launch|plan)",
                         "@(cover|strided|blocks|split|exact|variant|shared*|block?(_[xyz]))"})) {
    return false;
  }

  const std::vector<const node*> as_macro = macros({&callee, nullptr});
  if (!as_macro.empty()) {
    return std::any_of(as_macro.begin(), as_macro.end(), [](const node* definition) {
      const node* const body = definition->child("value");
      return body != nullptr && (as_expression(*body) == nullptr || assigns(*as_expression(*body)));
    });
  }
  const std::vector<const node*> given = argument.parent->children();
  const auto index =
      static_cast<std::size_t>(std::find(given.begin(), given.end(), &argument) - given.begin());
  const std::vector<term> functions = declarations({&callee, nullptr});
  return functions.empty() || std::any_of(functions.begin(), functions.end(), [&](term function) {
           const node* const list = parameter_list_of(*function.syntax);
           if (list == nullptr) return true;
           const std::vector<const node*> parameters = parameters_in(*list);
           return index < parameters.size() && holds(parameters[index]->text(), "&") &&
                  !parameters[index]->says("const");
         });
}

bool names::is_changed_by(const node& mention) const {
  const node* whole = &mention;
  while (whole->parent->is("parenthesized_expression") ||
         (whole->parent->is("field_expression") && whole->is_field("argument"))) {
    whole = whole->parent;
  }
  const node& above = *whole->parent;
  if (above.is("assignment_expression")) return whole->is_field("left");
  if (above.is("pointer_expression")) return above.text_of("operator") == "&";
  if (above.is("argument_list")) return is_changed_by_call(*above.parent, *whole);
  if (above.is("init_declarator")) {
    return whole->is_field("value") && above.child("declarator")->is("reference_declarator") &&
           !above.parent->says("const");
  }
  if (above.is("binary_expression")) {  // As in `std::cin >> n;`.
    return whole->is_field("right") && above.text_of("operator") == ">>" &&
           above.parent->is_any({"expression_statement", "condition_clause"});
  }
  if (mention.is("type_identifier")) {  // As in `tuner best(n);`.
    const node* const declaration = mention.inside({"declaration"});
    return above.is("parameter_declaration") && declaration != nullptr &&
           !holds(declaration->text_of("type"), "dim3");
  }
  return above.is_any({"update_expression", "ERROR"});
}

const std::vector<const node*>& names::changes_to(const node& variable, const node& region) const {
  const auto [known, is_new] = changes_.try_emplace({&variable, &region});
  std::vector<const node*>& changes = known->second;
  if (!is_new || is_constant(variable)) return changes;
  const std::string_view name = variable.text();
  const auto hides_a_change = [&](const node* definition) {
    const node* const body = definition->child("value");
    if (body == nullptr || !holds(body->text(), name)) return false;
    const node* const code = body->file->as_statements(*body);
    return code == nullptr || std::any_of(code->begin(), code->end(), [&](const node& each) {
             return each.is("identifier") && each.text() == name && is_changed_by(each);
           });
  };
  for (const node& each : region) {
    if (!each.is_any({"identifier", "type_identifier"}) || &each == &variable) continue;
    const std::vector<const node*> as_macro = unit_->macros_named(each.text(), each);
    if (each.text() == name ? is_changed_by(each)
                            : std::any_of(as_macro.begin(), as_macro.end(), hides_a_change)) {
      changes.push_back(&each);
    }
  }
  return changes;
}

bool names::has_label(const node& code) const {
  const auto [known, is_new] = has_label_.try_emplace(&code);
  if (is_new) {
    known->second = std::any_of(code.begin(), code.end(),
                                [](const node& each) { return each.is("labeled_statement"); });
  }
  return known->second;
}

bool names::never_changes(const node& variable) const {
  if (is_constant(variable)) return true;
  const node* const scope = variable.inside(
      {"compound_statement", "function_definition", "lambda_expression", "field_declaration_list"});
  return scope != nullptr && !scope->is("field_declaration_list") &&
         changes_to(variable, *scope).empty();
}

}  // namespace cli::sites
