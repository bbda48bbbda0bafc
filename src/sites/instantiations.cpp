#include "src/sites/instantiations.hpp"

#include <launchfit/planner/kernel_name.hpp>

#include "src/sites/argument_types.hpp"

namespace cli::sites {
namespace {

std::vector<std::string> items_as_strings(std::string_view list) {
  const std::vector<std::string_view> items = items_of_list(list, /*has_angles=*/true);
  return {items.begin(), items.end()};
}

/// Under -rdc, a kernel with internal linkage has its file's name in front.
std::string without_file_prefix(const std::string& symbol) {
  const std::size_t start = symbol.find("__Z");
  return starts_with(symbol, "__nv_static_") && start != std::string::npos
             ? symbol.substr(start + 1)
             : symbol;
}

std::pair<std::string, instantiation> take_apart(const std::string& key,
                                                 const std::string& source) {
  instantiation kernel{key, source};
  const std::string symbol = symbol_of(key);
  const std::string whole = launchfit::detail::demangle(without_file_prefix(symbol));
  std::string name = launchfit::detail::short_kernel_name(without_file_prefix(symbol));
  if (whole.back() == ')') {
    std::size_t open = whole.size() - 1;
    for (int depth = 1; depth > 0 && open > 0;) {
      --open;
      depth += whole[open] == ')' ? 1 : whole[open] == '(' ? -1 : 0;
    }
    kernel.parameters = items_as_strings(std::string_view(whole).substr(open));
  }
  if (const std::size_t open = name.find('<'); open != std::string::npos) {
    kernel.template_arguments = items_as_strings(std::string_view(name).substr(open));
    name.erase(open);
  }
  for (std::size_t colons = 0; (colons = name.find("::")) != std::string::npos;) {
    kernel.scopes.push_back(name.substr(0, colons));
    name.erase(0, colons + 2);
  }
  return {name, kernel};
}

std::string stem_of(const fs::path& path) {
  const std::string name = path.filename();
  return name.substr(0, name.find('.'));
}

/// A symbol writes a short as "(short)4", and an enumerator as "(mode)1".
std::string without_cast(const std::string& argument) {
  return starts_with(argument, "(") ? argument.substr(argument.rfind(')') + 1) : argument;
}

/// The N of `N`, `int(N)` or `(int)N`.
const node* name_within(const node* argument) {
  if (argument != nullptr) argument = as_expression(*argument);
  if (argument == nullptr) return nullptr;
  argument = &without_parentheses(*argument);
  if (argument->is("cast_expression")) return name_within(argument->child("value"));
  if (argument->is("call_expression") &&
      builtin_type_named(argument->text_of("function")) != nullptr &&
      argument->child("arguments")->children().size() == 1) {
    return name_within(argument->child("arguments")->children()[0]);
  }
  return argument->is("identifier") ? argument : nullptr;
}

bool match_template_argument(term written, const std::string& actual, evaluator& values) {
  const range number = value_of_literal(without_cast(actual));
  if (number.is_exact()) {
    const range value = values.value_of(written).x();
    if (!value.is_none() && !value.may_be(number.most)) return false;
  } else if (const builtin_type* const type = values.builtin_type_of(written)) {
    if (type->name != actual) return false;
  }
  if (const node* const name = name_within(written.syntax))
    values.bind(written.at(name), without_cast(actual));
  return true;
}

bool takes_the_arguments(const named_kernel& kernel, const instantiation& candidate,
                         const evaluator& values) {
  if (!kernel.arguments || !candidate.parameters) return true;
  const std::vector<term>& given = *kernel.arguments;
  const bool may_have_defaults =
      kernel.declarations.empty() ||
      std::any_of(kernel.declarations.begin(), kernel.declarations.end(), [](const node* name) {
        return parameter_list_of(*name)->child_of_kind("optional_parameter_declaration") != nullptr;
      });
  const std::size_t count = candidate.parameters->size();
  if (count < given.size() || (count > given.size() && !may_have_defaults)) return false;
  for (std::size_t index = 0; index < given.size(); ++index) {
    const plain_type type = plain(type_of(given[index], *kernel.scope), values);
    if (!type.may_convert_to(plain((*candidate.parameters)[index]))) return false;
  }
  return true;
}

/// Leaves `all` as it is if none would remain.
template <class Predicate>
void prefer(std::vector<const instantiation*>& all, Predicate is_better) {
  std::vector<const instantiation*> better;
  std::copy_if(all.begin(), all.end(), std::back_inserter(better), is_better);
  if (!better.empty()) all = better;
}

}  // namespace

named_kernel kernel_named(term kernel, const site& at, const placement& where) {
  const names& scope = *where.scope;
  kernel = scope.origin_of(kernel);
  while (kernel.syntax->is_any({"pointer_expression", "cast_expression"}) ||
         is_among(name_in(kernel.syntax->is("call_expression") ? *kernel.syntax->child("function")
                                                               : *kernel.syntax)
                      .last,
                  {"static_cast", "reinterpret_cast"})) {
    const std::vector<const node*> parts = kernel.syntax->children();
    const node* inner = parts.back();
    if (inner->is("argument_list") && inner->children().size() == 1) inner = inner->children()[0];
    kernel = scope.origin_of(kernel.at(inner));
  }
  named_kernel found{&scope, kernel, name_in(*kernel.syntax)};
  if (found.name.template_arguments != nullptr && found.name.scopes.empty()) {
    // In a macro, the name before the angle brackets may be a parameter.
    const spelled_name meant = name_in(*scope.origin_of(kernel.part("name")).syntax);
    found.name = {meant.scopes, meant.last, found.name.template_arguments};
  }
  const bool is_local =
      found.name.scopes.empty() && find_local(found.name.last, *kernel.syntax) != nullptr;
  if (is_local) found.name = {};
  term outermost = kernel;
  while (outermost.in != nullptr && outermost.in->is_macro()) outermost = outermost.in->use;
  for (const node* name : scope.in_unit().globals_named(found.name, *outermost.syntax)) {
    if (parameter_list_of(*name) != nullptr) found.declarations.push_back(name);
  }

  found.arguments.emplace();
  for (const node* argument : at.arguments()) {
    const term given = where.call.at(argument);
    if (scope.may_be_several(given)) found.arguments.reset();
    if (found.arguments) found.arguments->push_back(given);
  }
  // launchfit also takes all the arguments as one array.
  if (at.chevrons == nullptr && at.arguments().size() <= 1) found.arguments.reset();
  return found;
}

kernel_index::kernel_index(const inventory& code) {
  for (const auto& [key, kernel] : code.kernels) {
    const std::string source = kernel.modules.empty() ? "" : code.modules[kernel.modules[0]].source;
    by_name_.insert(
        take_apart(key, stem_of(source.empty() ? code.files[kernel.first_file].path : source)));
  }
}

std::vector<const instantiation*> kernel_index::named(const named_kernel& kernel) const {
  const auto scopes_of = [](const instantiation* each) {
    return scope_path(each->scopes.begin(), each->scopes.end());
  };
  std::vector<const instantiation*> found;
  const auto [first, last] = by_name_.equal_range(kernel.name.last);
  for (auto each = first; each != last; ++each) {
    const scope_path scopes = scopes_of(&each->second);
    // A namespace that is inline, or that a macro opens, shows only in the symbol.
    const bool is_declared =
        std::any_of(kernel.declarations.begin(), kernel.declarations.end(), [&](const node* name) {
          const scope_path written = scopes_around(*name);
          return std::all_of(written.begin(), written.end(), [&](std::string_view scope) {
            return std::count(scopes.begin(), scopes.end(), scope) != 0;
          });
        });
    if (is_declared || kernel.declarations.empty() || !each->second.parameters)
      found.push_back(&each->second);
  }
  prefer(found, [&](const instantiation* each) {
    if (kernel.declarations.empty()) return ends_with(scopes_of(each), kernel.name.scopes);
    return std::any_of(kernel.declarations.begin(), kernel.declarations.end(),
                       [&](const node* name) { return scopes_around(*name) == scopes_of(each); });
  });

  if (std::any_of(kernel.declarations.begin(), kernel.declarations.end(),
                  [](const node* name) { return declaration_of(*name).says("static"); })) {
    const std::string own = stem_of(kernel.scope->in_unit().main_file().path());
    prefer(found, [&](const instantiation* each) { return each->source == own; });
  }

  // An anonymous namespace's symbol has the file's name, as in _6_ops_cu_.
  std::string file = fs::path(kernel.scope->in_unit().main_file().path()).filename();
  std::replace_if(
      file.begin(), file.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  const std::string mark = '_' + std::to_string(file.size()) + '_' + file + '_';
  const auto is_ours = [&](const instantiation* each) { return holds(each->symbol, mark); };
  if (std::any_of(found.begin(), found.end(), is_ours)) {
    prefer(found, [&](const instantiation* each) {
      return is_ours(each) || !holds(each->symbol, "_GLOBAL__N_");
    });
  }
  return found;
}

bool match(const named_kernel& kernel, const instantiation& candidate, evaluator& values) {
  if (kernel.name.template_arguments != nullptr) {
    std::size_t index = 0;
    for (const node* written : kernel.name.template_arguments->children()) {
      if (written->is("parameter_pack_expansion") || written->text() == "__VA_ARGS__") break;
      if (index == candidate.template_arguments.size()) return false;
      const std::string& actual = candidate.template_arguments[index++];
      if (!match_template_argument(kernel.syntax.at(written), actual, values)) return false;
    }
  }
  return takes_the_arguments(kernel, candidate, values);
}

std::optional<stale_binary> staleness::of(const instantiation& kernel, const unit& within,
                                          const std::set<const source_file*>& made_of) {
  const auto dated = [](const source_file* file) {
    return std::make_pair(fs::last_write_time(file->path()), file->path());
  };
  const auto [of_unit, is_new] = newest_.try_emplace(&within, fs::file_time_type::min(), "");
  for (std::size_t index = 0; is_new && index < within.files().size(); ++index)
    of_unit->second = std::max(of_unit->second, dated(within.files()[index]));
  auto newest = of_unit->second;
  for (const source_file* file : made_of) newest = std::max(newest, dated(file));

  const kernel_code& code = code_->kernels.at(kernel.symbol);
  std::set<std::size_t> files;
  for (const std::size_t module : code.modules) files.insert(code_->modules[module].input);
  // Logs count only where there is no code: a new one does not make old code new.
  for (const kernel_build& build : code.builds) {
    if (code.modules.empty()) files.insert(build.file);
  }
  // A header's kernel is in the objects of all who include it, and only one of them need be new.
  const std::string symbol = symbol_of(kernel.symbol);
  for (auto each = code_->kernels.lower_bound(symbol + '@');
       each != code_->kernels.end() && symbol_of(each->first) == symbol; ++each) {
    if (kernel.source != stem_of(within.main_file().path())) files.insert(each->second.first_file);
  }

  std::string binary;
  for (const std::size_t file : files) {
    binary = code_->files[file].path;
    while (!fs::exists(binary) && holds(binary, "(")) binary.erase(binary.rfind('('));
    if (fs::last_write_time(binary) >= newest.first) return {};
  }
  return stale_binary{binary, newest.second};
}

}  // namespace cli::sites
