#include "src/splitting/ptx_syntax.hpp"

#include "src/io/strings.hpp"
#include "src/splitting/program.hpp"

namespace cli::splitting {
namespace {

bool is_word_letter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%' ||
         c == '.';
}

class lexer {
 public:
  explicit lexer(std::string_view text) : rest_(text) {}

  /// Empty at the end.
  std::string_view next() {
    for (;;) {
      take(rest_.find_first_not_of(" \t\r\n"));
      if (starts_with(rest_, "//")) {
        take(rest_.find('\n'));
      } else if (starts_with(rest_, "/*")) {
        take(rest_.find("*/", 2));
        take(2);
      } else if (starts_with(rest_, "\"")) {
        return take(std::min(rest_.find('"', 1), rest_.size()) + 1);
      } else {
        return take(std::max<std::size_t>(word_length(), 1));
      }
    }
  }

  std::string_view rest_of_line() { return take(rest_.find('\n')); }

 private:
  std::size_t word_length() const {
    std::size_t length = 0;
    while (length < rest_.size()) {
      const bool is_scope = length > 0 && rest_.substr(length, 2) == "::";  // ld.shared::cta
      if (!is_scope && !is_word_letter(rest_[length])) break;
      length += is_scope ? 2 : 1;
    }
    return length;
  }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

bool is_name(std::string_view token) {
  return is_word(token) && token[0] != '.' && (token[0] < '0' || token[0] > '9');
}

/// From just after `open`, which is a brace, to the one that closes it.
std::string_view read_body(lexer& text, std::string_view open) {
  std::string_view last = open;
  for (std::size_t depth = 1; depth > 0 && !last.empty();) {
    last = text.next();
    if (last == "{") ++depth;
    if (last == "}") --depth;
  }
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size spans both views.
  return {open.data(), static_cast<std::size_t>(last.data() - open.data()) + last.size()};
}

void read_function(lexer& text, bool is_kernel, ptx_module& into) {
  ptx_function function{is_kernel, false, {}};
  std::string name;
  int parentheses = 0;
  std::string_view token = text.next();
  for (; !token.empty() && token != "{" && token != ";"; token = text.next()) {
    parentheses += token == "(" ? 1 : token == ")" ? -1 : 0;
    if (name.empty() && parentheses == 0 && is_name(token)) name = token;
    if (token == ".reqntid" || token == ".reqnctapercluster" || token == ".explicitcluster")
      function.fixes_its_block = true;
    if (token == ".pragma") {
      while (!token.empty() && token != ";") token = text.next();
    }
  }
  if (token != "{") return;
  function.body = read_body(text, token);
  // Neither of two with one name is known to be the one that is meant.
  if (!into.functions.emplace(name, function).second) into.functions[name].body = {};
}

}  // namespace

bool is_word(std::string_view token) { return !token.empty() && is_word_letter(token[0]); }

ptx_module::ptx_module(std::string_view text) {
  lexer words(text);
  bool declares_shared = false;
  for (std::string_view token = words.next(); !token.empty(); token = words.next()) {
    if (token == ".entry" || token == ".func") read_function(words, token == ".entry", *this);
    if (starts_with(token, ".shared") || token == ";") declares_shared = token != ";";
    if (declares_shared && is_name(token)) shared_variables.insert(token);
  }
}

std::vector<tokens> statements_of(const ptx_function& function) {
  lexer text(function.body);
  std::vector<tokens> statements;
  tokens open;
  std::ptrdiff_t depth = 0;
  for (std::string_view token = text.next(); !token.empty(); token = text.next()) {
    if (token == ".loc" && open.empty()) {
      if (holds(text.rest_of_line(), ";")) throw not_splittable(split_obstacle::malformed_ptx);
      continue;
    }
    const bool is_scope = open.empty() && (token == "{" || token == "}");
    if (is_scope) depth += token == "{" ? 1 : -1;
    if (depth < 0 || depth > 64 || (depth == 0 && token != "}"))
      throw not_splittable(split_obstacle::malformed_ptx);
    if (token != ";") open.push_back(token);
    if (is_scope || (token == ";" && !open.empty()) || (token == ":" && open.size() == 2))
      statements.push_back(std::exchange(open, {}));
  }
  if (depth != 0 || !open.empty() || statements.empty())
    throw not_splittable(split_obstacle::malformed_ptx);
  return statements;
}

}  // namespace cli::splitting
