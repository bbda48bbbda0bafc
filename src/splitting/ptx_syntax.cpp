#include "src/splitting/ptx_syntax.hpp"

#include "src/io/strings.hpp"
#include "src/splitting/program.hpp"

namespace cli::splitting {
namespace {

void read_function(ptx_lexer& text, bool is_kernel, ptx_module& into) {
  ptx_function function{is_kernel, false, {}};
  std::string name;
  int parentheses = 0;
  std::string_view token = text.next();
  for (; !token.empty() && token != "{" && token != ";"; token = text.next()) {
    parentheses += token == "(" ? 1 : token == ")" ? -1 : 0;
    if (name.empty() && parentheses == 0 && is_ptx_name(token)) name = token;
    if (token == ".reqntid" || token == ".reqnctapercluster" || token == ".explicitcluster")
      function.fixes_its_block = true;
    if (token == ".pragma") {
      while (!token.empty() && token != ";") token = text.next();
    }
  }
  if (token != "{") return;
  function.body = text.body_from(token);
  // Neither of two with one name is known to be the one that is meant.
  if (!into.functions.emplace(name, function).second) into.functions[name].body = {};
}

}  // namespace

ptx_module::ptx_module(std::string_view text) {
  ptx_lexer words(text);
  bool declares_shared = false;
  for (std::string_view token = words.next(); !token.empty(); token = words.next()) {
    if (token == ".entry" || token == ".func") read_function(words, token == ".entry", *this);
    if (starts_with(token, ".shared") || token == ";") declares_shared = token != ";";
    if (declares_shared && is_ptx_name(token)) shared_variables.insert(token);
  }
}

std::vector<tokens> statements_of(const ptx_function& function) {
  ptx_lexer text(function.body);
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
