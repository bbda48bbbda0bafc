// One file of source, parsed as it was written: no macro is expanded, and no branch is dropped.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "src/sites/syntax.hpp"

namespace cli::sites {

struct position {
  std::string path;
  int line = 0;
  int column = 0;
};

class source_file {
 public:
  source_file(std::string path, std::string text);
  source_file(const source_file&) = delete;
  source_file& operator=(const source_file&) = delete;

  const std::string& path() const { return path_; }
  const std::string& text() const { return text_; }
  const node& root() const { return nodes_.front(); }
  position position_of(std::size_t offset) const;

  /// Includes, definitions of macros, and conditionals, in order.
  const std::vector<const node*>& directives() const { return directives_; }

  /// The names that are declared outside any function, as the nodes that spell them.
  const std::multimap<std::string_view, const node*>& globals() const { return globals_; }

  // These parse part of `host` again, and give null if it is not what was asked for. A macro's body
  // is mere text to the grammar, and without a symbol table it takes `dim3 block(n)` for a
  // function.
  const node* as_expression(const node& host, std::string_view part) const;
  const node* as_statements(const node& host) const;

 private:
  const std::vector<node>& parse_part(const node& host, std::string_view part,
                                      std::string_view before, std::string_view after) const;

  std::string path_;
  std::string text_;
  std::vector<node> nodes_;
  std::vector<const node*> directives_;
  std::multimap<std::string_view, const node*> globals_;
  mutable std::map<std::tuple<const char*, std::size_t, std::string_view>, std::vector<node>>
      parts_;
};

/// What the parser made of it, if that is an expression, and otherwise its text parsed as one.
const node* as_expression(const node& misread);

bool is_word_character(char c);

/// Where it stands as a whole word.
std::vector<std::size_t> places_of_word(std::string_view word, std::string_view text);

/// The items of the list that `text` starts with, such as "(a, f(b, c))". In a list of types, angle
/// brackets nest too.
std::vector<std::string_view> items_of_list(std::string_view text, bool has_angles = false);

}  // namespace cli::sites
