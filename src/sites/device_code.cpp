#include "src/sites/device_code.hpp"

#include <iterator>
#include <launchfit/planner/kernel_name.hpp>
#include <sstream>

#include "src/sites/library_names.hpp"

namespace cli::sites {
namespace {

bool is_name(const node& each) {
  return each.is_any({"identifier", "field_identifier", "type_identifier"});
}

std::vector<std::string> words_in(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; },
      ' ');
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

/// The parser may have left a specifier outside the declaration, so this goes by the text.
bool is_marked(const node& declaration, std::string_view specifier) {
  const node* const body = declaration.child("body");
  return holds(declaration.text().substr(
                   0, body != nullptr ? body->from - declaration.from : std::string::npos),
               specifier);
}

bool is_prototype(const node& name) {
  return parameter_list_of(name) != nullptr && declaration_of(name).child("body") == nullptr;
}

bool is_called(const node& name) {
  const node* whole = &name;
  while (whole->parent->is_any({"qualified_identifier", "template_function"}) &&
         whole->is_field("name"))
    whole = whole->parent;
  return whole->is_field("function") || whole->parent->is("function_declarator");
}

/// Its functions know nothing of blocks, and in device code neither do Thrust's.
bool is_of_standard_library(const node& name) {
  const node* const whole = name.inside({"qualified_identifier"});
  return whole != nullptr && name_in(*whole).last == name.text() &&
         is_among(whole->text_of("scope"), {"std", "thrust"});
}

bool is_parameter_of(const node& definition, std::string_view name) {
  const node* const parameters = is_define(definition) ? definition.child("parameters") : nullptr;
  return parameters != nullptr && parameters->says(name);
}

/// What a file's `globals` lack: operators, specialisations, and whatever the parser could not
/// read.
void add_unlisted(const node& code, std::multimap<std::string_view, const node*>& found) {
  if (code.is("ERROR")) {
    for (const node& word : code) {
      if (is_name(word) && is_called(word)) found.emplace(word.text(), &code);
    }
  } else if (const node* const function = code.inside({"function_definition"})) {
    const spelled_name name = name_in(*code.child("declarator"));
    if (name.template_arguments != nullptr) found.emplace(name.last, function);
    if (!name.scopes.empty()) found.emplace(name.scopes.back(), function);
    if (name.last.empty() && function->inside({"field_declaration_list"}) == nullptr)
      found.emplace("operator", function);
  }
}

}  // namespace

bool visit_code(const node& definition, const std::function<void(const node&)>& visit) {
  const node* code = &definition;
  if (is_define(definition)) {
    if (definition.child("value") == nullptr) return true;
    code = definition.file->as_statements(*definition.child("value"));
  }
  if (code != nullptr) std::for_each(code->begin(), code->end(), visit);
  return code != nullptr;
}

const device_code_finder::definitions_by_name& device_code_finder::definitions_in(
    const source_file& file) {
  const auto [known, is_new] = by_file_.try_emplace(&file);
  definitions_by_name& found = known->second;
  if (!is_new) return found;
  for (const auto& [name, spelling] : file.globals()) {
    if (!is_prototype(*spelling)) found.emplace(name, &declaration_of(*spelling));
  }
  for (const node& each : file.root()) {
    if (is_define(each)) found.emplace(each.text_of("name"), &each);
    if (each.is_any({"struct_specifier", "class_specifier", "union_specifier"}) &&
        each.child("name") != nullptr && each.child("body") != nullptr)
      found.emplace(name_in(*each.child("name")).last, &each);
    if (each.is_any({"function_declarator", "ERROR"}) &&
        each.inside({"compound_statement"}) == nullptr)
      add_unlisted(each, found);
  }
  return found;
}

class device_code_finder::search {
 public:
  search(device_code_finder& finder, const unit& within) : finder_(&finder), unit_(&within) {
    reach(within.main_file());
  }

  device_code run(std::string_view kernel, const node& call,
                  const std::vector<const instantiation*>& built) {
    for (const node* each : definitions_of(kernel, /*may_be_elsewhere=*/true)) take(*each);
    if (found_.definitions.empty()) return found_;
    add("operator");
    for (const instantiation* each : built) {
      for (const std::string& word : words_in(launchfit::detail::demangle(each->symbol))) add(word);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): it grows meanwhile.
    for (std::size_t next = 0; next < found_.definitions.size(); ++next)
      read(*found_.definitions[next]);

    // The types and constants at the site choose a template's instantiation.
    const node* const caller = function_around(call);
    if (!built.empty() && !built[0]->template_arguments.empty())
      note_choices_in(caller != nullptr ? *caller : call);
    return found_;
  }

 private:
  void reach(const source_file& file) {
    const included_files more = finder_->sources_->included_by(file, unit_->flags());
    for (const auto& [each, condition] : more.conditions) files_.emplace(each, condition);
    lacks_header_ = lacks_header_ || more.lacks_some;
  }

  std::vector<const node*> definitions_of(std::string_view name, bool may_be_elsewhere) {
    std::vector<const node*> all;
    bool is_promised = false;
    for (const auto& included : files_) {
      const source_file* const file = included.first;
      const auto [first, last] = finder_->definitions_in(*file).equal_range(name);
      for (auto each = first; each != last; ++each) all.push_back(each->second);
      const auto declared = file->globals().find(name);
      is_promised =
          is_promised || (declared != file->globals().end() && is_prototype(*declared->second) &&
                          is_marked(declaration_of(*declared->second), "__device__"));
    }
    if (!all.empty() || !(may_be_elsewhere || is_promised) || !sought_.emplace(name).second)
      return all;
    for (const source_file* file : finder_->sources_->files_that_mention(name)) {
      if (finder_->definitions_in(*file).count(name) != 0) reach(*file);
    }
    all = definitions_of(name, false);
    if (all.empty() && is_promised) found_.unseen_callee = name;
    return all;
  }

  void take(const node& definition) {
    if (!taken_.insert(&definition).second) return;
    found_.definitions.push_back(&definition);
    found_.files.insert(definition.file);
  }

  /// Returns whether anything has that name.
  bool add(std::string_view name) {
    const auto [known, is_new] = is_defined_.try_emplace(std::string(name), false);
    if (!is_new) return known->second;
    for (const node* each : definitions_of(name, false)) {
      known->second = true;
      const bool is_for_host = name == "operator" && !is_marked(*each, "__device__");
      if (!is_for_host && !(is_function(*each) && is_marked(*each, "__global__"))) take(*each);
    }
    return known->second;
  }

  void varies_with(std::string_view cause) {
    if (found_.varies_with.empty()) found_.varies_with = trimmed(cause.substr(0, cause.find('\n')));
  }

  void note_condition_on(const node& code) {
    const node* condition = condition_around(code);
    if (condition == nullptr) condition = files_.at(code.file);
    if (condition != nullptr) varies_with(condition->text());
    // A flag may set what `#ifndef N` guards.
    if (is_define(code) && is_conditional(*code.parent) &&
        code.parent->text_of("name") == code.text_of("name"))
      varies_with(code.text_of("name"));
  }

  void read(const node& definition) {
    note_condition_on(definition);
    const bool is_code = visit_code(definition, [&](const node& each) {
      if (is_conditional(each)) varies_with(each.text());
      if (each.is("preproc_include") && found_.unseen_callee.empty())
        found_.unseen_callee = each.text_of("path");
      if (is_name(each) && !add(each.text())) note_unknown(each, definition);
    });
    if (is_code) return;
    for (const std::string& word : words_in(std::string(definition.text_of("value")))) add(word);
  }

  void note_unknown(const node& name, const node& definition) {
    const std::string word(name.text());
    if (name.is("field_identifier") || is_known_to_cuda(word) || is_parameter_of(definition, word))
      return;
    const bool is_call = is_called(name) && !is_of_standard_library(name);
    if ((!is_call && !looks_like_macro(word)) || find_local(word, name) != nullptr ||
        is_declared_here(name))
      return;
    if (looks_like_macro(word)) varies_with(word);
    const bool may_differ =
        lacks_header_ || condition_around(name) != nullptr || files_.at(name.file) != nullptr;
    if (is_call && may_differ && found_.unseen_callee.empty()) found_.unseen_callee = word;
  }

  static bool is_declared_here(const node& name) {
    const std::vector<const node*> declared = names_declared_by(declaration_of(name));
    return std::count(declared.begin(), declared.end(), &name) != 0 &&
           declaration_of(name).child("type") != nullptr;
  }

  void note_choices_in(const node& code) {
    visit_code(code, [&](const node& each) {
      if (is_conditional(each)) varies_with(each.text());
      if (!is_name(each) || !chosen_.insert(each.text()).second) return;
      const std::string word(each.text());
      const std::vector<const node*> all = definitions_of(word, false);
      if (all.empty() && looks_like_macro(word) && !is_known_to_cuda(word) && !is_called(each) &&
          !is_parameter_of(code, word) && find_local(word, each) == nullptr &&
          !is_declared_here(each))
        varies_with(word);
      for (const node* definition : all) {
        if (is_function(*definition) || definition->is("preproc_function_def")) continue;
        note_condition_on(*definition);
        note_choices_in(*definition);
      }
    });
  }

  device_code_finder* finder_;
  const unit* unit_;
  std::map<const source_file*, const node*> files_;  ///< With the #if that its include is under.
  bool lacks_header_ = false;
  std::map<std::string, bool> is_defined_;
  std::set<std::string> sought_;
  std::set<std::string_view> chosen_;
  std::set<const node*> taken_;
  device_code found_;
};

device_code device_code_finder::find(const named_kernel& kernel, const node& call,
                                     const std::vector<const instantiation*>& built) {
  return search(*this, kernel.scope->in_unit()).run(kernel.name.last, call, built);
}

}  // namespace cli::sites
