#include "src/migrate/surroundings.hpp"

namespace cli::migrate {
namespace {

using sites::node;

bool is_in_device_code(const node& call) {
  for (const node* holder = call.parent; holder != nullptr; holder = holder->parent) {
    const node* const body = holder->is_any({"function_definition", "lambda_expression"})
                                 ? holder->child("body")
                                 : nullptr;
    const std::string_view head =
        holder->text().substr(0, body != nullptr ? body->from - holder->from : 0);
    if (holds(head, "__global__") || holds(head, "__device__")) return true;
  }
  return false;
}

/// Its callers expect no exception: it promises none, is called from C, or returns CUDA's code.
bool is_in_code_without_throws(const node& call) {
  const node* const function = sites::function_around(call);
  if (function == nullptr || function->child("body") == nullptr) return false;
  const std::string_view head =
      function->text().substr(0, function->child("body")->from - function->from);
  const node* const linkage = function->inside({"linkage_specification"});
  const node* const declarator = function->child("declarator");
  return (holds(head, "noexcept") && !holds(head, "noexcept(false)")) || holds(head, "throw()") ||
         (declarator != nullptr && holds(declarator->text_of("declarator"), "~")) ||
         holds(function->text_of("type"), "cudaError") ||
         (linkage != nullptr && linkage->text_of("value") == "\"C\"");
}

}  // namespace

on_failure failure_style_of(const sites::site& at, bool prefers_to_throw) {
  bool may_throw = true;
  bool has_aten = true;
  for (const sites::placement& where : at.placements) {
    may_throw = may_throw && where.scope->in_unit().flags().has_exceptions;
    has_aten = has_aten && where.scope->in_unit().uses_aten();
    sites::term code = where.call;
    while (code.in != nullptr && code.in->is_macro()) code = code.in->use;
    may_throw = may_throw && !is_in_code_without_throws(*code.syntax);
  }
  return !may_throw         ? on_failure::stays_pending
         : has_aten         ? on_failure::raises_in_aten
         : prefers_to_throw ? on_failure::throws
                            : on_failure::stays_pending;
}

void require_rewritable(const sites::site& at, const sites::placement& where) {
  for (sites::term code = where.call;; code = code.in->use) {
    if (is_in_device_code(*code.syntax))
      throw cannot_rewrite("It is in device code, and launchfit launches from the host.");
    if (code.in == nullptr || !code.in->is_macro()) break;
  }
  for (const node* part : at.chevrons->children()) {
    if (where.scope->may_be_several(where.call.at(part)))
      throw cannot_rewrite("A macro hides which is the grid, the block or the stream.");
  }
  const sites::unit& unit = where.scope->in_unit();
  for (const node* include = unit.include_of(*at.file); include != nullptr;
       include = unit.include_of(*include->file)) {
    if (include->inside({"declaration_list", "compound_statement", "field_declaration_list"}) !=
        nullptr)
      throw cannot_rewrite(
          "Its file is included between braces, where launchfit's header cannot go.");
  }
}

}  // namespace cli::migrate
