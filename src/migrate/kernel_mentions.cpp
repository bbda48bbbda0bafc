#include "src/migrate/kernel_mentions.hpp"

#include "src/sites/argument_types.hpp"

namespace cli::migrate {
namespace {

using sites::node;

const node& innermost_at(std::size_t offset, const sites::source_file& file) {
  const node* inner = &file.root();
  for (const node* each = inner + 1; each != inner->end();) {
    const bool holds_it = each->from <= offset && offset < each->to;
    if (holds_it) inner = each;
    each = holds_it ? each + 1 : each->end();
  }
  return *inner;
}

/// With its namespace and its template arguments.
const node& whole_name(const node& word) {
  const node* name = &word;
  while (name->is_field("name") &&
         name->parent->is_any({"template_function", "qualified_identifier"}))
    name = name->parent;
  return *name;
}

std::optional<kernel_declaration> declared_by(const node& word) {
  const node& name = whole_name(word);
  if (name.parent == nullptr || !name.parent->is("function_declarator") ||
      name.inside({"compound_statement"}) != nullptr)
    return {};
  const node& whole = *name.parent->parent;
  kernel_declaration made{&whole, name.parent, {}, sites::name_in(name).template_arguments};
  if (whole.parent->is("template_declaration"))
    made.template_parameters = whole.parent->child("parameters")->children();
  return made;
}

bool is_question_to_cuda(const node& word) {
  const node* const call = word.inside({"call_expression"});
  return call != nullptr && !call->child("function")->holds(word) &&
         matches_any(std::string(call->text_of("function")), {"cuda@(FuncSet|FuncGet|Occupancy)*"});
}

bool is_local_to_its_file(const node& name) {
  for (const node* above = &name; above != nullptr; above = above->parent) {
    if (above->is("namespace_definition") && above->child("name") == nullptr) return true;
  }
  return sites::declaration_of(name).says("static");
}

bool may_declare(const kernel_declaration& declared, const sites::instantiation& built) {
  const node& name = *declared.declarator->child("declarator");
  for (const std::string_view each : sites::scopes_around(name)) {
    if (std::count(built.scopes.begin(), built.scopes.end(), each) == 0 && built.parameters)
      return false;
  }
  const bool is_template = declared.whole->parent->is("template_declaration");
  if (is_template == built.template_arguments.empty()) return false;
  const node& list = *declared.declarator->child("parameters");
  const std::vector<const node*> parameters = sites::parameters_in(list);
  if (!built.parameters || list.has_error || holds(list.text(), "...") || holds(list.text(), "#"))
    return true;
  if (parameters.size() != built.parameters->size()) return false;
  for (std::size_t index = 0; index < parameters.size() && !is_template; ++index) {
    const sites::written_type written = sites::type_of_parameter({parameters[index]});
    const sites::plain_type wanted{sites::builtin_type_named(written.base), written.pointers};
    const sites::plain_type actual = sites::plain((*built.parameters)[index]);
    if (wanted.base != nullptr && actual.base != nullptr && !wanted.is_same(actual)) return false;
  }
  return true;
}

}  // namespace

kernel_mentions mentions_of(const sites::named_kernel& kernel, const sites::instantiation& built,
                            const sites::source_tree& sources) {
  const std::string name(kernel.name.last);
  const sites::unit& within = kernel.scope->in_unit();
  const bool is_private =
      std::any_of(kernel.declarations.begin(), kernel.declarations.end(), [](const node* each) {
        return is_local_to_its_file(*each) && !sites::is_header(each->file->path());
      });
  kernel_mentions found;
  found.has_c_linkage = !built.parameters;
  if (!is_private)
    found.unnamed_file = sources.unnamed_file_that_mentions(name, within.main_file());

  for (const sites::source_file* file : sources.files_that_mention(name)) {
    if (is_private && !within.reaches(*file)) continue;
    for (const std::size_t offset : sites::places_of_word(name, file->text())) {
      const node& word = innermost_at(offset, *file);
      if (word.is_any({"comment", "string_content", "system_lib_string"}) ||
          word.inside({"template_instantiation"}) != nullptr || is_question_to_cuda(word))
        continue;
      const std::optional<kernel_declaration> declared = declared_by(word);
      if (!declared) {
        found.uses.emplace_back(file, offset);
      } else if (const std::string_view head = declared->head();
                 (holds(head, "__global__") ||
                  std::count(kernel.declarations.begin(), kernel.declarations.end(), &word) != 0) &&
                 (within.reaches(*file) || !is_local_to_its_file(word)) &&
                 may_declare(*declared, built)) {
        found.declarations.push_back(*declared);
      }
    }
  }
  return found;
}

}  // namespace cli::migrate
