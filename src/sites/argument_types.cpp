#include "src/sites/argument_types.hpp"

namespace cli::sites {
namespace {

constexpr int max_type_depth = 16;

std::size_t stars_in(std::string_view text) {
  return static_cast<std::size_t>(std::count(text.begin(), text.end(), '*') +
                                  std::count(text.begin(), text.end(), '['));
}

/// `holder` is a declaration, or a type as in a cast.
written_type with_pointers(term holder, std::size_t pointers) {
  const term base = holder.part("type");
  if (base.syntax == nullptr) return {};
  return {std::string(base.syntax->text()), base,
          holder.syntax->says("const") || holder.syntax->says("constexpr"), pointers,
          name_in(*base.syntax).template_arguments};
}

written_type of_literal(std::string_view text) {
  const std::string literal = lower_case(std::string(text));
  if (matches_any(literal, {"?(-)[1-9]*([0-9])"}) && literal.size() < 10) return {"int"};
  if (matches_any(literal, {"*([-0-9]).*([0-9])f"})) return {"float"};
  // 0 is a null pointer too.
  return {matches_any(literal, {"*([-0-9]).*([0-9])"}) ? "double" : ""};
}

written_type of_call(term call) {
  const node& callee = *call.syntax->child("function");
  const bool is_method = callee.is("field_expression");
  const spelled_name name = name_in(is_method ? *callee.child("field") : callee);
  if (!is_method && builtin_type_named(callee.text()) != nullptr)
    return {std::string(callee.text()), call.at(&callee)};
  if (name.template_arguments == nullptr || name.template_arguments->children().empty()) return {};
  written_type first = type_of_parameter(call.at(name.template_arguments->children()[0]));
  if (is_among(name.last, {"static_cast", "reinterpret_cast", "const_cast"})) return first;
  if (is_method && is_among(name.last, {"packed_accessor32", "packed_accessor64"})) {
    return {"PackedTensorAccessor" + std::string(name.last.substr(name.last.size() - 2)),
            {},
            false,
            0,
            name.template_arguments};
  }
  if (!is_method ||
      !is_among(name.last, {"data", "data_ptr", "mutable_data_ptr", "const_data_ptr"}))
    return {};
  first.is_const = first.is_const || name.last == "const_data_ptr";
  ++first.pointers;
  return first;
}

std::optional<written_type> of_variable(term name, const names& scope, int depth) {
  const std::vector<term> declared = scope.declarations(name);
  if (declared.size() != 1 || !scope.expansions(name).empty()) return {};
  const node& variable = *declared[0].syntax;
  const node& declaration = declaration_of(variable);
  if (declaration.text_of("type") != "auto")
    return with_pointers(declared[0].at(&declaration), stars_in(indirection_of(variable)));
  std::optional<written_type> type =
      type_of(declared[0].at(initializer_of(variable)), scope, depth + 1);
  if (type && declaration.says("const") && holds(indirection_of(variable), "*"))
    type->is_const = true;
  return type;
}

std::optional<written_type> as_written(term expression, const names& scope, int depth) {
  const node& syntax = *expression.syntax;
  if (syntax.is("number_literal")) return of_literal(syntax.text());
  if (syntax.is("call_expression")) return of_call(expression);
  if (syntax.is("cast_expression")) return type_of_parameter(expression.part("type"));
  if (syntax.is("identifier")) return of_variable(expression, scope, depth);
  if (syntax.is("binary_expression") && syntax.text_of("operator") == "+") {
    std::optional<written_type> left = type_of(expression.part("left"), scope, depth + 1);
    if (left && left->pointers > 0) return left;
  }
  return {};
}

}  // namespace

written_type type_of_parameter(term parameter) {
  return with_pointers(parameter, stars_in(parameter.syntax->text_of("declarator")));
}

std::optional<written_type> type_of(term expression, const names& scope, int depth) {
  if (expression.syntax == nullptr || expression.syntax->has_error || depth == max_type_depth)
    return {};
  expression.syntax = &without_parentheses(*expression.syntax);
  std::optional<written_type> type = as_written(expression, scope, depth);
  if (type && (type->base.empty() || holds(type->base, "decltype"))) return {};
  return type;
}

bool plain_type::may_convert_to(const plain_type& parameter) const {
  if (base == nullptr || parameter.base == nullptr || is_same(parameter)) return true;
  return parameter.pointers == 0 &&
         (pointers == 0 || parameter.base->name == std::string_view("bool"));
}

plain_type plain(const std::optional<written_type>& type, const evaluator& values) {
  if (!type) return {};
  return {type->base_syntax.syntax != nullptr ? values.builtin_type_of(type->base_syntax)
                                              : builtin_type_named(type->base),
          type->pointers};
}

plain_type plain(std::string spelling) {
  const std::size_t pointers = stars_in(spelling);
  spelling = spelling.substr(0, std::min(spelling.find('*'), spelling.find(" const")));
  return {builtin_type_named(spelling), pointers};
}

}  // namespace cli::sites
