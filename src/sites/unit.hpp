// A translation unit: a file, the headers that it reaches, and the macros that they define.
// A condition that cannot be decided stays open, and then both of its branches count.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "src/sites/compile_flags.hpp"
#include "src/sites/declarations.hpp"
#include "src/sites/range.hpp"
#include "src/sites/source_file.hpp"

namespace cli::sites {

/// The definition of X, if the conditional is `#ifndef X` or `#if !defined(X)` and starts with it.
const node* guarded_definition(const node& conditional);

/// The innermost conditional that some build may drop the code by. Null if there is none.
const node* condition_around(const node& code);

std::string name_included_by(const node& directive);

/// A macro that comes from `#ifndef N / #define N`, and that something unseen could have set.
struct doubted_default {
  std::string macro;
  std::string missing_header;  ///< If empty, it is the build's flags that are not known.
};

class unit {
 public:
  /// Gives the files that an include may mean: one, none, or several that are equally likely.
  using header_finder = std::function<std::vector<const source_file*>(
      const std::string& name, const source_file& includer, const compile_flags& flags)>;

  unit(const source_file& main, compile_flags flags, const header_finder& find_headers);

  const compile_flags& flags() const { return flags_; }
  const source_file& main_file() const { return *main_; }
  const std::vector<const source_file*>& files() const { return files_; }
  bool reaches(const source_file& file) const { return clocks_.count(&file) != 0; }
  /// The directive that brought it in; null for the main file.
  const node* include_of(const source_file& file) const;
  bool uses_aten() const { return uses_aten_; }

  /// The truth of a conditional's own condition.
  range truth_of(const node& conditional) const;
  /// False in a branch that the preprocessor drops, and either in an open one.
  range is_compiled(const node& code) const;

  /// The definitions that a macro may have there.
  std::vector<const node*> macros_named(std::string_view name, const node& use) const;
  std::optional<doubted_default> doubt_about(const node& definition) const;

  /// The declarations outside functions that the name may refer to there.
  std::vector<const node*> globals_named(const spelled_name& name, const node& use) const;

 private:
  struct macro_event {
    std::size_t time;
    const node* definition;  ///< Null for #undef.
    bool is_certain;
  };

  void read(const source_file& file, bool is_certain, const header_finder& find_headers, int depth);
  std::vector<const node*> macros_at(std::string_view name, std::size_t time) const;
  bool sees_every_macro() const { return flags_.are_known && missing_header_.empty(); }
  range is_defined(std::string_view name) const;
  range decide(const node& conditional);
  range value_in_condition(const node& expression, int depth) const;

  const source_file* main_;
  compile_flags flags_;
  std::unique_ptr<source_file> command_line_;
  std::vector<const source_file*> files_;
  std::map<const source_file*, const node*> includes_;
  bool uses_aten_ = false;

  // Time counts the directives that have been read. A file's clock maps its offsets to times.
  std::size_t time_ = 0;
  std::map<const source_file*, std::map<std::uint32_t, std::size_t>> clocks_;
  std::map<std::string, std::vector<macro_event>, std::less<>> macros_;
  std::map<const node*, range> truths_;
  std::string missing_header_;                   ///< The first of the project's own.
  std::map<const node*, std::string> defaults_;  ///< With that header, as it then was.
};

}  // namespace cli::sites
