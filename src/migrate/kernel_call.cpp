#include "src/migrate/kernel_call.hpp"

#include "src/sites/argument_types.hpp"

namespace cli::migrate {
namespace {

using namespace sites;  // NOLINT(google-build-using-namespace): every line here is about its
                        // syntax.
using substitutions = std::map<std::string_view, std::string>;

/// On one line, without comments, with template parameters replaced, and without `left_out`.
std::string respelled(const node& code, const substitutions& names = {},
                      const node* left_out = nullptr) {
  std::string text;
  const node* previous = nullptr;
  for (const node* each = &code; each != code.end(); ++each) {
    const bool is_literal = each->is_any({"string_literal", "char_literal", "raw_string_literal"});
    const bool is_dropped =
        each->is("comment") || each == left_out ||
        is_among(each->text(), {"__restrict__", "__restrict", "__grid_constant__"}) ||
        (left_out != nullptr && each->from > left_out->from && each->text() == "=");
    if (is_dropped && each->text() == "=") break;
    if ((each->size > 1 && !is_literal) || is_dropped || each->text().empty()) continue;
    const auto name = names.find(each->text());
    const std::string word = name != names.end() ? name->second : std::string(each->text());
    const bool has_gap = previous != nullptr && previous->to < each->from;
    if (has_gap &&
        (previous->text() == "," ||
         (is_word_character(text.back()) && is_word_character(word[0])) ||
         each->parent->is("binary_expression") || previous->parent->is("binary_expression")))
      text += ' ';
    text += word;
    previous = each;
    each = each->end() - 1;
  }
  return text;
}

/// One kernel of that name. A prototype and its definition are one.
struct overload {
  const node* name;
  std::vector<const node*> template_parameters;
  std::vector<const node*> parameters;

  std::string type_of_parameter(std::size_t index, const substitutions& names) const {
    const std::vector<const node*> declared = names_declared_by(*parameters[index]);
    const std::string type =
        respelled(*parameters[index], names, declared.empty() ? nullptr : declared[0]);
    return type.substr(0, type.find('='));
  }

  std::string signature() const {
    substitutions numbered;
    for (const node* each : template_parameters)
      numbered.emplace(name_of_parameter(*each), "T" + std::to_string(numbered.size()));
    std::string all = std::to_string(template_parameters.size());
    for (const std::string_view scope : scopes_around(*name)) all.append(scope).append("::");
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const std::string type = type_of_parameter(index, numbered);
      all += ',' + type.substr(starts_with(type, "const ") && !holds(type, "*") ? 6 : 0);
    }
    return all;
  }

  std::size_t defaults() const {
    const auto has_default = [](const node* each) {
      return default_of_parameter(*each) != nullptr;
    };
    return static_cast<std::size_t>(
        std::count_if(parameters.begin(), parameters.end(), has_default) +
        std::count_if(template_parameters.begin(), template_parameters.end(), has_default));
  }
};

std::vector<overload> overloads_of(const named_kernel& kernel) {
  std::map<std::string, overload> by_signature;
  for (const node* name : kernel.declarations) {
    if (name->inside({"template_instantiation"}) != nullptr) continue;
    const overload each{name, template_parameters_of(*name),
                        parameters_in(*parameter_list_of(*name))};
    if (kernel.name.template_arguments != nullptr && each.template_parameters.empty()) continue;
    overload& kept = by_signature.emplace(each.signature(), each).first->second;
    if (each.defaults() > kept.defaults()) kept = each;
  }
  std::vector<overload> all;
  all.reserve(by_signature.size());
  for (const auto& each : by_signature) all.push_back(each.second);
  return all;
}

bool is_pack(const node* parameter) { return starts_with(parameter->kind, "variadic"); }

/// Spells out one call, in the words that its site has.
class speller {
 public:
  speller(const site& at, const placement& where, const named_kernel& kernel)
      : at_(&at), where_(where), kernel_(&kernel), values_(*where.scope, {where.call.syntax}) {
    // A template's parameters stay as they are written, whichever use of it this is.
    if (where_.call.in != nullptr && !where_.call.in->is_macro()) where_.call.in = nullptr;
    for (const node* each : at.arguments()) arguments_.push_back(where_.call.at(each));
    if (kernel.name.template_arguments != nullptr)
      written_ = kernel.name.template_arguments->children();
  }

  spelled_call spell(const std::vector<overload>& all) {
    const overload chosen = choose(all);
    require_visible(chosen);
    spelled_call call;
    complete_template(chosen, call);
    for (std::size_t index = 0; kernel_->arguments && index < chosen.parameters.size(); ++index) {
      if (index >= arguments_.size()) {
        call.default_arguments.push_back(
            moved_here(*default_of_parameter(*chosen.parameters[index]), chosen));
      } else if (wraps_around(index, chosen)) {
        call.argument_casts[index] = respelled(*chosen.parameters[index]->child("type"));
      }
    }
    if (!kernel_->arguments && chosen.defaults() > 0)
      throw cannot_rewrite(
          "A macro or a pack hides how many arguments it has, and the kernel has defaults.");
    if (all.size() > 1) call.cast_to = pointer_type_of(chosen);
    return call;
  }

 private:
  plain_type argument_type(std::size_t index) const {
    return plain(type_of(arguments_[index], *where_.scope), values_);
  }
  plain_type parameter_type(std::size_t index, const overload& kernel) const {
    return plain(sites::type_of_parameter({kernel.parameters[index]}), values_);
  }

  bool is_viable(const overload& kernel) const {
    if (written_.size() > kernel.template_parameters.size() ||
        arguments_.size() > kernel.parameters.size())
      return false;
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
      if (index >= arguments_.size()
              ? default_of_parameter(*kernel.parameters[index]) == nullptr
              : !argument_type(index).may_convert_to(parameter_type(index, kernel)))
        return false;
    }
    return true;
  }

  /// Then nothing can be better, and only another plain function could be as good.
  bool is_perfect(const overload& kernel) const {
    for (std::size_t index = 0; index < arguments_.size(); ++index) {
      const std::optional<written_type> given = type_of(arguments_[index], *where_.scope);
      const written_type wanted = sites::type_of_parameter({kernel.parameters[index]});
      if (!given || !argument_type(index).is_same(parameter_type(index, kernel)) ||
          (wanted.pointers > 0 && wanted.is_const != given->is_const))
        return false;
    }
    return kernel.template_parameters.empty();
  }

  overload choose(const std::vector<overload>& all) const {
    for (const overload& each : all) {
      if (std::any_of(each.template_parameters.begin(), each.template_parameters.end(), is_pack))
        throw cannot_rewrite(
            "The kernel takes a parameter pack. Spell out its template arguments by hand.");
      if (parameter_list_of(*each.name)->has_error &&
          (all.size() > 1 || written_.size() < each.template_parameters.size()))
        throw cannot_rewrite("The parser cannot read the kernel's parameters.");
    }
    if (all.size() == 1 && (!kernel_->arguments || is_viable(all[0]))) return all[0];
    std::vector<overload> viable;
    std::copy_if(all.begin(), all.end(), std::back_inserter(viable),
                 [&](const overload& each) { return kernel_->arguments && is_viable(each); });
    if (viable.empty())
      throw cannot_rewrite("Its arguments suit no declaration of the kernel that was read.");
    if (viable.size() == 1) return viable[0];
    const auto perfect = std::find_if(viable.begin(), viable.end(),
                                      [&](const overload& each) { return is_perfect(each); });
    if (perfect != viable.end()) return *perfect;
    throw cannot_rewrite(
        "The kernel is overloaded, and the arguments do not show which is meant. "
        "static_cast it to that one by hand.");
  }

  bool is_in_scope_of(const overload& kernel) const {
    return is_within(scopes_around(*at_->call), scopes_around(*kernel.name));
  }

  /// A call finds a kernel through the namespace of an argument, and a bare name does not.
  void require_visible(const overload& kernel) const {
    const scope_path scopes = scopes_around(*kernel.name);
    if (!kernel_->name.scopes.empty() || is_in_scope_of(kernel) ||
        at_->call->inside({"preproc_arg"}) != nullptr)
      return;
    for (const source_file* file : where_.scope->in_unit().files()) {
      for (const node& each : file->root()) {
        if (each.is("using_declaration") && holds(each.text(), scopes.back())) return;
      }
    }
    throw cannot_rewrite(
        "The kernel is found only through its arguments. Write its namespace before it.");
  }

  /// Text from the kernel's declaration, if it means the same at the site.
  std::string moved_here(const node& code, const overload& kernel) const {
    require_same_meaning(code, kernel);
    return respelled(code, template_arguments_);
  }

  void require_same_meaning(const node& code, const overload& kernel) const {
    for (const node& each : code) {
      if (!each.is_any({"identifier", "type_identifier"}) ||
          template_arguments_.count(each.text()) != 0 || builtin_type_named(each.text()) != nullptr)
        continue;
      if (!is_in_scope_of(kernel) || find_local(each.text(), *at_->call) != nullptr ||
          where_.scope->declarations({&each}).size() !=
              where_.scope->in_unit().globals_named({{}, each.text()}, *at_->call).size()) {
        throw cannot_rewrite("`" + std::string(each.text()) +
                             "`, from the kernel's declaration, "
                             "would have to be written here, and may mean something else.");
      }
    }
  }

  /// What `parameter` shows a template parameter to be: by name if that is written, or else with
  /// decltype. Empty if it does not show it.
  std::string deduced_from(std::string_view name, term argument, const node& parameter,
                           bool may_use_decltype) const {
    const written_type wanted = sites::type_of_parameter({&parameter});
    const std::optional<written_type> given = type_of(argument, *where_.scope);
    const bool is_written_here =
        given && (given->base_syntax.syntax == nullptr ||
                  (given->base_syntax.in == argument.in &&
                   function_around(*given->base_syntax.syntax) != nullptr));
    if (wanted.base != name) {
      if (wanted.template_arguments == nullptr || !is_written_here ||
          given->template_arguments == nullptr ||
          !holds(wanted.base.substr(0, wanted.base.find('<')),
                 given->base.substr(0, given->base.find('<'))))
        return "";
      const std::vector<const node*> slots = wanted.template_arguments->children();
      const std::vector<const node*> filled = given->template_arguments->children();
      for (std::size_t index = 0; index < std::min(slots.size(), filled.size()); ++index) {
        if (slots[index]->text() == name) return respelled(*filled[index]);
      }
      return "";
    }
    // Behind an alias there may be a const or a star, but then a pointer would not convert.
    const bool is_plain = wanted.pointers > 0 || argument_is_builtin(given);
    if (is_written_here && is_plain && given->pointers == wanted.pointers)
      return (given->is_const && !wanted.is_const && wanted.pointers > 0 ? "const " : "") +
             (given->base_syntax.syntax != nullptr ? respelled(*given->base_syntax.syntax)
                                                   : given->base);
    if (!may_use_decltype || holds(argument.syntax->text(), "{")) return "";
    std::string type = "std::decay_t<decltype(" + respelled(*argument.syntax) + ")>";
    for (std::size_t level = 0; level < wanted.pointers; ++level)
      type.insert(0, "std::remove_pointer_t<") += '>';
    return wanted.is_const && wanted.pointers > 0 ? "std::remove_const_t<" + type + ">" : type;
  }

  static bool argument_is_builtin(const std::optional<written_type>& given) {
    return given && builtin_type_named(given->base) != nullptr;
  }

  std::string deduced(std::string_view name, const overload& kernel) const {
    bool is_mentioned = false;
    for (const bool may_use_decltype : {false, true}) {
      for (std::size_t index = 0; kernel_->arguments && index < arguments_.size(); ++index) {
        const node& parameter = *kernel.parameters[index];
        is_mentioned =
            is_mentioned || std::any_of(parameter.begin(), parameter.end(),
                                        [&](const node& each) { return each.text() == name; });
        std::string found = deduced_from(name, arguments_[index], parameter, may_use_decltype);
        if (!found.empty()) return found;
      }
    }
    if (!is_mentioned && kernel_->arguments) return "";
    throw cannot_rewrite(
        "The template argument " + std::string(name) +
        " is deduced in a way that cannot be spelled out. Write it after the kernel's name.");
  }

  void complete_template(const overload& kernel, spelled_call& call) {
    const std::vector<const node*>& parameters = kernel.template_parameters;
    call.needs_angle_brackets = !parameters.empty() && kernel_->name.template_arguments == nullptr;
    std::vector<const node*>
        waiting;  // Defaults, which are written only if something follows them.
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      const std::string_view name = name_of_parameter(*parameters[index]);
      const std::string value = index < written_.size() ? respelled(*written_[index])
                                : name.empty()          ? ""
                                                        : deduced(name, kernel);
      if (value.empty()) {
        if (default_of_parameter(*parameters[index]) == nullptr)
          throw cannot_rewrite("Nothing at the site gives the template argument " +
                               std::string(name) + ".");
        waiting.push_back(parameters[index]);
        continue;
      }
      for (const node* skipped : std::exchange(waiting, {})) {
        call.more_template_arguments.push_back(moved_here(*default_of_parameter(*skipped), kernel));
        template_arguments_[name_of_parameter(*skipped)] = call.more_template_arguments.back();
      }
      if (index >= written_.size()) call.more_template_arguments.push_back(value);
      template_arguments_[name] = value;
    }
  }

  std::string pointer_type_of(const overload& kernel) const {
    std::string type = "void (*)(";
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
      require_same_meaning(*kernel.parameters[index]->child("type"), kernel);
      type += (index > 0 ? ", " : "") + kernel.type_of_parameter(index, template_arguments_);
    }
    return type + ")";
  }

  /// launchfit refuses an integer that its parameter cannot hold. That catches a count that has
  /// overflowed, but a seed or a mask is meant to wrap.
  bool wraps_around(std::size_t index, const overload& kernel) {
    const plain_type wanted = parameter_type(index, kernel);
    if (wanted.base == nullptr || wanted.pointers > 0 || !wanted.base->is_integer() ||
        builtin_type_named(kernel.parameters[index]->text_of("type")) == nullptr)
      return false;
    const range holds = wanted.base->values();
    const range value = values_.value_of(arguments_[index]).x();
    if (value.least >= holds.least && value.most <= holds.most) return false;
    if (std::isfinite(value.least) && std::isfinite(value.most)) return true;
    const plain_type given = argument_type(index);
    if (given.base == nullptr || given.pointers > 0 || !given.base->is_integer()) return false;
    const range may_be = given.base->values();
    return (holds.least == 0 || may_be.least == 0) &&
           (may_be.least < holds.least || may_be.most > holds.most);
  }

  const site* at_;
  placement where_;
  const named_kernel* kernel_;
  evaluator values_;
  std::vector<term> arguments_;
  std::vector<const node*> written_;  ///< The template arguments that the site has.
  substitutions template_arguments_;
};

/// With no declaration to read, the symbols must show that nothing was left to the compiler.
void require_complete(const named_kernel& kernel, const std::vector<const instantiation*>& built) {
  const std::size_t written = kernel.name.template_arguments != nullptr
                                  ? kernel.name.template_arguments->children().size()
                                  : 0;
  const auto is_complete = [&](const instantiation* each) {
    return each->template_arguments.size() == written && kernel.arguments && each->parameters &&
           each->parameters->size() == kernel.arguments->size();
  };
  if (!std::all_of(built.begin(), built.end(), is_complete) || (written == 0 && built.size() > 1))
    throw cannot_rewrite("The kernel is declared in no file that was read. Give -I after --.");
}

}  // namespace

std::vector<edit> edits_to_name(const node& kernel, const spelled_call& call) {
  std::vector<edit> edits;
  const auto insert = [&](std::size_t at, const std::string& text) {
    edits.push_back({at, at, text});
  };
  if (!call.cast_to.empty()) insert(kernel.from, "static_cast<" + call.cast_to + ">(");
  if (call.needs_angle_brackets) {
    insert(kernel.to, '<' + comma_separated(call.more_template_arguments) + '>');
  } else if (!call.more_template_arguments.empty()) {
    insert(kernel.to - 1, comma_separated(call.more_template_arguments,
                                          !name_in(kernel).template_arguments->children().empty()));
  }
  if (!call.cast_to.empty()) insert(kernel.to, ")");
  return edits;
}

spelled_call spell_out(const site& at, const placement& where, const named_kernel& kernel,
                       const std::vector<const instantiation*>& built) {
  const node& written = without_parentheses(at.kernel());
  const bool is_pointer = written.is("pointer_expression") || written.is("call_expression") ||
                          find_local(written.text(), written) != nullptr;
  if (is_pointer) return {};
  const std::vector<overload> all = overloads_of(kernel);
  if (all.empty()) {
    require_complete(kernel, built);
    return {};
  }
  spelled_call call = speller(at, where, kernel).spell(all);
  const bool adds_to_name = call.needs_angle_brackets || !call.more_template_arguments.empty();
  if (adds_to_name && &at.kernel() != kernel.syntax.syntax)
    throw cannot_rewrite(
        "Its template arguments are deduced, and a macro or brackets hide the kernel's name.");
  return call;
}

}  // namespace cli::migrate
