// What a name means where it stands, through macros and calls.
#pragma once

#include <map>
#include <tuple>

#include "src/sites/unit.hpp"

namespace cli::sites {

struct context;

/// Syntax within a macro or a function means something only for one use of that.
struct term {
  const node* syntax = nullptr;  ///< Null for text that is no expression.
  const context* in = nullptr;

  term at(const node* other) const { return {other, in}; }
  term part(std::string_view field) const { return {syntax->child(field), in}; }
};

/// One use of a macro or a function.
struct context {
  term use;
  const node* definition = nullptr;  ///< Of the macro, or the function's name.
  /// Template arguments too. A function's is null if it is left out.
  std::map<std::string_view, const node*> arguments;

  bool is_macro() const { return is_define(*definition); }
};

class names {
 public:
  explicit names(const unit& within) : unit_(&within) {}

  const unit& in_unit() const { return *unit_; }

  /// `use` is the macro's or the function's name. Equal calls give the same pointer.
  const context* enter(term use, const node& definition) const;

  /// The definitions of the macro that a name may be.
  std::vector<const node*> macros(term name) const;
  /// What the preprocessor puts in the place of a macro's use or of its parameter, if it is one.
  std::vector<term> expansions(term use) const;
  /// Whether a macro or a pack may make a list of this one argument.
  bool may_be_several(term argument) const;
  std::vector<term> declarations(term name) const;
  /// Whether the local variable's name means that variable there.
  bool refers_to(const node& use, const node& variable) const;
  /// What a parameter was given, or its default, in a context that knows.
  static term argument_for(term declared);

  /// Looks through macros, parameters, and variables that keep their first value.
  term origin_of(term expression) const;

  /// The places in `region` that may change the variable: its mentions, and macros that hide one.
  const std::vector<const node*>& changes_to(const node& variable, const node& region) const;
  bool never_changes(const node& variable) const;
  /// Then a `goto` may get anywhere in it.
  bool has_label(const node& code) const;

 private:
  std::vector<term> find_declarations(term name) const;
  bool is_changed_by(const node& mention) const;
  bool is_changed_by_call(const node& call, const node& argument) const;

  const unit* unit_;
  mutable std::map<std::tuple<const node*, const context*, const node*>, context> contexts_;
  mutable std::map<std::pair<const node*, const node*>, std::vector<const node*>> changes_;
  mutable std::map<std::pair<const node*, const context*>, std::vector<term>> declarations_;
  mutable std::map<std::pair<const node*, const node*>, bool> refers_;
  mutable std::map<const node*, bool> has_label_;
};

}  // namespace cli::sites
