#include "src/sites/launch_config.hpp"

namespace cli::sites {
namespace {

/// Null if the list leaves it out.
const node* given_in(const node& list, std::string_view member) {
  constexpr std::string_view in_order[] = {"gridDim", "blockDim", "dynamicSmemBytes"};
  const std::vector<const node*> items = list.children();
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (items[index]->is("initializer_pair")) {
      if (items[index]->text_of("designator").substr(1) == member)
        return items[index]->child("value");
    } else if (index < std::size(in_order) && in_order[index] == member &&
               items[index]->text() != "0") {
      return items[index];
    }
  }
  return nullptr;
}

bool is_passed_to_cuda(const node& mention) {
  const node* const call = mention.inside({"call_expression"});
  return mention.parent->is("pointer_expression") && call != nullptr &&
         matches_any(std::string(call->text_of("function")),
                     {"cuda@(Launch|Occupancy)*", "?(std::)memset"});
}

}  // namespace

std::optional<term> member_of_config(term pointer, std::string_view member, const names& scope) {
  pointer = scope.origin_of(pointer);
  if (!pointer.syntax->is("pointer_expression")) return term();
  const std::vector<term> declared = scope.declarations(pointer.part("argument"));
  const node* const block =
      declared.size() == 1 ? declared[0].syntax->inside({"compound_statement"}) : nullptr;
  if (block == nullptr || !indirection_of(*declared[0].syntax).empty()) return term();
  const node& variable = *declared[0].syntax;

  std::vector<const node*> values;
  if (const node* const first = initializer_of(variable)) {
    if (!first->is("initializer_list")) return term();
    if (const node* const value = given_in(*first, member)) values.push_back(value);
  }
  for (const node* mention : scope.changes_to(variable, *block)) {
    const node& access = *mention->parent;
    if (is_passed_to_cuda(*mention) ||
        (access.is("field_expression") && access.text_of("field") != member))
      continue;
    if (!access.is("field_expression") || access.parent->text_of("operator") != "=") return term();
    values.push_back(access.parent->child("right"));
  }
  if (values.empty()) return {};
  return values.size() == 1 ? declared[0].at(values[0]) : term();
}

}  // namespace cli::sites
