#include "src/sites/find_sites.hpp"

#include <set>

namespace cli::sites {
namespace {

/// Of macros and templates that use one another. Beyond either, their arguments are unknown.
constexpr int max_use_depth = 6;
constexpr std::size_t max_uses = 256;

/// Null unless the node is a call of one of those.
const launcher* launcher_called_by(const node& call, const std::vector<launcher>& known) {
  if (!call.is("call_expression")) return nullptr;
  const node& callee = *call.child("function");
  const std::string_view called =
      name_in(callee.is("field_expression") ? *callee.child("field") : callee).last;
  for (const launcher& each : known) {
    if (each.name == called &&
        std::max(each.kernel, each.block.value_or(0)) < call.child("arguments")->children().size())
      return &each;
  }
  return nullptr;
}

/// The launch within a launcher is judged where that is called.
bool is_within_launcher(const node& call, const std::vector<launcher>& known) {
  std::string_view name;
  if (const node* const body = call.inside({"preproc_arg"})) {
    name = body->parent->text_of("name");
  } else if (const node* const function = function_around(call)) {
    for (const node* each : names_declared_by(*function)) name = each->text();
  }
  return std::any_of(known.begin(), known.end(),
                     [&](const launcher& each) { return each.name == name; });
}

/// Some editors write `<< <`.
std::size_t find_chevrons(std::string_view text, std::size_t from) {
  for (std::size_t at = from; (at = text.find("<<", at)) != std::string_view::npos; ++at) {
    const std::size_t next = text.find_first_not_of(" \t", at + 2);
    const std::size_t word_end = at == 0 ? 0 : text.find_last_not_of(' ', at - 1) + 1;
    const bool names_an_operator = word_end >= 8 && text.substr(word_end - 8, 8) == "operator";
    if (next != std::string_view::npos && text[next] == '<' && !names_an_operator) return at;
  }
  return std::string_view::npos;
}

/// Visits a file's nodes, and those in the bodies of its macros that hold `is_wanted` text.
template <class Predicate, class Visit>
void visit_with_macros(const source_file& file, Predicate is_wanted, Visit visit) {
  for (const node& each : file.root()) {
    visit(each);
    if (!each.is("preproc_arg") || !is_define(*each.parent) || !is_wanted(each.text())) continue;
    if (const node* const body = file.as_statements(each))
      std::for_each(body->begin(), body->end(), visit);
  }
}

/// A misread launch may look like an operand, as of the `<` that opens template arguments.
bool is_read_whole(const node& call, const node& chevrons) {
  const bool has_junk = std::any_of(call.begin(), call.end(), [](const node& each) {
    return each.is("ERROR") ||
           (each.from == each.to && each.size == 1 && !each.is("type_identifier"));
  });
  const std::size_t parts = chevrons.children().size();
  return !has_junk && parts >= 2 && parts <= 4 &&
         call.parent->is_any({"expression_statement", "return_statement", "argument_list",
                              "parenthesized_expression", "conditional_expression",
                              "comma_expression"});
}

std::vector<site> sites_in(const source_file& file, const std::vector<launcher>& launchers) {
  std::map<std::size_t, site> found;
  std::set<std::size_t> unexplained;
  for (std::size_t at = 0; (at = find_chevrons(file.text(), at)) != std::string::npos; at += 3)
    unexplained.insert(at);

  const auto is_wanted = [&](std::string_view text) { return may_launch(text, launchers); };
  visit_with_macros(file, is_wanted, [&](const node& each) {
    const launcher* const called = launcher_called_by(each, launchers);
    const node* const chevrons = each.child_of_kind("kernel_call_syntax");
    const node* explains =
        each.is_any({"comment", "string_literal", "raw_string_literal"}) ? &each : nullptr;
    if (each.is("call_expression") && chevrons != nullptr && is_read_whole(each, *chevrons)) {
      found[each.from] = {&file, each.from, &each, chevrons};
      explains = chevrons;
    } else if (called != nullptr ||
               (is_among(launchfit_function_of(each), {"launch", "try_launch", "enqueue"}) &&
                each.child("arguments")->children().size() >= 3)) {
      found[each.from] = {&file, each.from, each.has_error ? nullptr : &each, nullptr, called};
    }
    if (explains != nullptr)
      unexplained.erase(unexplained.lower_bound(explains->from),
                        unexplained.lower_bound(explains->to));
  });
  for (const std::size_t at : unexplained) found[at] = {&file, at};

  std::vector<site> in_order;
  in_order.reserve(found.size());
  for (const auto& at_offset : found) {
    const site& each = at_offset.second;
    if (each.call == nullptr || !is_within_launcher(*each.call, launchers))
      in_order.push_back(each);
  }
  return in_order;
}

/// The macro, or else the name of the function template, whose uses decide what `code` means.
const node* definition_around(const node& code) {
  if (const node* const body = code.inside({"preproc_arg"})) return body->parent;
  const node* const function = function_around(code);
  if (function == nullptr || !function->parent->is("template_declaration")) return nullptr;
  const std::vector<const node*> declared = names_declared_by(*function);
  // A member is called through an object, whose type is not known here.
  const bool is_plain = declared.size() == 1 && declared[0]->parent->is("function_declarator") &&
                        declared[0]->is("identifier") &&
                        function->inside({"field_declaration_list"}) == nullptr;
  return is_plain ? declared[0] : nullptr;
}

std::vector<const node*> uses_of(const node& definition, const unit& within) {
  const std::string_view name =
      is_define(definition) ? definition.text_of("name") : definition.text();
  const auto mentions_it = [&](std::string_view text) { return holds(text, name); };
  std::vector<const node*> uses;
  for (const source_file* file : within.files()) {
    if (!mentions_it(file->text())) continue;
    visit_with_macros(*file, mentions_it, [&](const node& each) {
      if (!each.is_any({"identifier", "type_identifier"}) || each.text() != name) return;
      const bool is_declared = !is_define(definition) && parameter_list_of(each) != nullptr &&
                               declaration_of(each).parent->is("template_declaration");
      if (is_declared || is_define(*each.parent) || is_conditional(*each.parent) ||
          within.is_compiled(each).is_false()) {
        return;
      }
      const std::vector<const node*> meant = within.macros_named(name, each);
      if (!is_define(definition) || each.inside({"preproc_arg"}) != nullptr ||
          std::count(meant.begin(), meant.end(), &definition) != 0) {
        uses.push_back(&each);
      }
    });
  }
  return uses;
}

/// Empty if `code` is in a macro or a template that the unit does not use.
std::vector<const context*> contexts_of(const node& code, const names& scope, int depth) {
  const node* const definition = definition_around(code);
  if (definition == nullptr || depth == max_use_depth) return {nullptr};
  std::vector<const context*> found;
  for (const node* use : uses_of(*definition, scope.in_unit())) {
    std::vector<const context*> outer = contexts_of(*use, scope, depth + 1);
    if (outer.empty()) outer = {nullptr};
    for (const context* each : outer) found.push_back(scope.enter({use, each}, *definition));
    if (found.size() > max_uses) return {nullptr};
  }
  return found;
}

}  // namespace

bool may_launch(std::string_view text, const std::vector<launcher>& launchers) {
  return find_chevrons(text, 0) != std::string_view::npos || holds(text, "::launch") ||
         holds(text, "::try_launch") || holds(text, "::enqueue") ||
         holds(text, "namespace launchfit;") ||
         std::any_of(launchers.begin(), launchers.end(),
                     [&](const launcher& each) { return holds(text, each.name); });
}

std::string_view launchfit_function_of(const node& call) {
  if (!call.is("call_expression")) return "";
  const spelled_name name = name_in(*call.child("function"));
  const std::string& text = call.file->text();
  if (name.scopes.empty()) return holds(text, "using namespace launchfit;") ? name.last : "";
  const bool is_ours = is_among(name.scopes[0], {"launchfit", "lf"}) ||
                       holds(text, "namespace " + std::string(name.scopes[0]) + " = launchfit;");
  return is_ours ? name.last : "";
}

const node& site::kernel() const {
  if (through != nullptr) return *call->child("arguments")->children()[through->kernel];
  return chevrons != nullptr ? *call->child("function") : *call->child("arguments")->children()[0];
}

std::vector<const node*> site::arguments() const {
  if (through != nullptr) return {};
  std::vector<const node*> given = call->child("arguments")->children();
  if (chevrons == nullptr) given.erase(given.begin(), given.begin() + 3);
  return given;
}

site_list::site_list(const source_tree& sources) {
  for (const source_file* file : sources.launching_files()) {
    for (site& found : sites_in(*file, sources.launchers())) {
      place(found, sources);
      if (!found.placements.empty() || sources.is_named(*file)) sites_.push_back(std::move(found));
    }
  }
}

void site_list::place(site& found, const source_tree& sources) {
  const node* code = found.call != nullptr ? found.call : &found.file->root();
  if (found.call == nullptr) {
    for (const node& each : found.file->root()) {
      if (each.from <= found.offset && found.offset < each.to) code = &each;
    }
  }
  std::vector<placement> unused;
  for (const unit* each : sources.units_with(*found.file)) {
    if (each->is_compiled(*code).is_false()) continue;
    const names& scope = scopes_.try_emplace(each, *each).first->second;
    unused.push_back({&scope, {code, nullptr}});
    if (found.call == nullptr) continue;
    for (const context* use : contexts_of(*code, scope, 0))
      found.placements.push_back({&scope, {code, use}});
  }
  // A header that was not named may have wrappers that only others use.
  const bool is_wrapper = found.call != nullptr && !sources.is_named(*found.file);
  if (found.placements.empty() && !is_wrapper) found.placements = unused;
}

void require_launches(const site_list& found, const source_tree& sources,
                      const source_options& options) {
  if (found.all().empty() && sources.unread().empty())
    throw std::runtime_error("No kernel is launched in " + options.paths[0] + ".");
}

}  // namespace cli::sites
