#include "src/twins/ptx_outline.hpp"

#include <stdexcept>

namespace cli::twins {
namespace {

/// From the start of one token up to that of another.
std::string_view between(std::string_view first, std::string_view end) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size spans both views.
  return {first.data(), static_cast<std::size_t>(end.data() - first.data())};
}

std::string_view next_of(ptx_lexer& words) {
  const std::string_view token = words.next();
  if (token.empty()) throw std::runtime_error("its PTX ends within a declaration");
  return token;
}

std::string_view skip_to_semicolon(ptx_lexer& words) {
  std::string_view token = next_of(words);
  while (token != ";") token = next_of(words);
  return token;
}

declaration read_declaration(ptx_lexer& words, std::string_view first) {
  declaration made;
  int parentheses = 0;
  std::string_view token = first;
  for (; token != "{" && token != ";" && token != "="; token = next_of(words)) {
    parentheses += token == "(" ? 1 : token == ")" ? -1 : 0;
    if (token == ".entry") made.kind = declaration::kernel;
    if (token == ".func") made.kind = declaration::function;
    if (token == ".pragma") skip_to_semicolon(words);
    if (made.name.empty() && parentheses == 0 && is_ptx_name(token)) made.name = token;
    if (token == "," && made.kind == declaration::variable && parentheses == 0)
      throw std::runtime_error("its PTX declares several variables at once");
  }
  made.head = between(first, token);
  if (token == "{") made.rest = words.body_from(token);
  if (token == "=") made.rest = between(token, skip_to_semicolon(words));
  if (token == ";" && made.kind != declaration::variable) made.kind = declaration::prototype;
  return made;
}

}  // namespace

bool declaration::has(std::string_view directive) const {
  const std::vector<std::string_view> words = tokens_of(head);
  return std::any_of(words.begin(), words.end(),
                     [&](std::string_view word) { return starts_with(word, directive); });
}

ptx_outline::ptx_outline(std::string_view text) {
  ptx_lexer words(text.substr(0, text.find('\0')));
  for (std::string_view token = words.next(); !token.empty(); token = words.next()) {
    if (token == ".version") {
      version = next_of(words);
    } else if (token == ".target") {
      for (const std::string_view word : tokens_of(words.rest_of_line())) {
        if (word != "," && word != "debug") target.push_back(word);
      }
    } else if (token == ".address_size") {
      address_size = next_of(words);
    } else if (token == ".file" || token == "@") {  // Old DWARF lines start with @@.
      words.rest_of_line();
    } else if (token == ".pragma") {
      pragmas.push_back(between(token, skip_to_semicolon(words)));
    } else if (token == ".alias") {
      skip_to_semicolon(words);
    } else if (token == ".section") {
      while (token != "{") token = next_of(words);
      words.body_from(token);
    } else {
      declarations.push_back(read_declaration(words, token));
    }
  }
  if (version.empty() || target.empty()) throw std::runtime_error("its PTX has no .target");
}

std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> all;
  ptx_lexer words(text);
  for (std::string_view token = words.next(); !token.empty(); token = words.next()) {
    if (token == ".loc") words.rest_of_line();
    if (token != ".loc") all.push_back(token);
  }
  return all;
}

// call (results), callee, (arguments);
std::size_t callee_after(const std::vector<std::string_view>& tokens, std::size_t at) {
  if (tokens[at] != "call" && tokens[at] != "call.uni") return 0;
  ++at;
  if (at < tokens.size() && tokens[at] == "(") {
    while (at < tokens.size() && tokens[at] != ")") ++at;
    at += 2;
  }
  if (at >= tokens.size()) throw std::runtime_error("its PTX ends within a call");
  return at;
}

bool is_compilers_constant(const declaration& variable) {
  return !variable.rest.empty() &&
         matches_any(std::string(variable.name), {"$str*", "__unnamed_[0-9]*", "__cudart_*"});
}

bool is_shared_with_original(const declaration& variable) {
  return variable.kind == declaration::variable &&
         (variable.has(".global") || variable.has(".const")) && !is_compilers_constant(variable);
}

}  // namespace cli::twins
