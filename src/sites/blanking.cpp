#include "src/sites/blanking.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace cli::sites {
namespace {

constexpr std::size_t none = std::string::npos;

/// As in `[=] __device__ (int i)`.
void blank_lambda_annotations(std::string& text) {
  for (std::size_t at = 0; (at = text.find(']', at)) != none; ++at) {
    for (const std::string_view word : {"__host__", "__device__", "__host__"}) {
      const std::size_t next = std::min(text.find_first_not_of(" \t\r\n", at + 1), text.size());
      if (text.compare(next, word.size(), word) == 0)
        text.replace(next, word.size(), word.size(), ' ');
    }
  }
}

/// In Shift-JIS, GBK and Big5 a character may end in a backslash's byte, which does not join the
/// next line to its comment.
void blank_false_backslashes(std::string& text) {
  for (std::size_t at = 1; (at = text.find('\\', at)) != none; ++at) {
    const bool ends_line = text[at + 1] == '\n' || text[at + 1] == '\r';
    if (ends_line && static_cast<unsigned char>(text[at - 1]) >= 0x80) text[at] = ' ';
  }
}

/// Passes over numbers, comments and the braces among them. Returns where the brace at `start` is
/// closed, or else where something else comes.
std::size_t end_of_numbers(std::string_view text, std::size_t start) {
  int depth = 0;
  bool in_number = false;
  for (std::size_t at = start; at < text.size(); ++at) {
    const char c = text[at];
    in_number = std::isdigit(static_cast<unsigned char>(c)) != 0 || c == '.' ||
                (in_number && std::isalpha(static_cast<unsigned char>(c)) != 0);
    depth += c == '{' ? 1 : c == '}' ? -1 : 0;
    if (depth == 0) return at;
    if (c == '/' && text.substr(at, 2) == "//") {
      at = std::min(text.find('\n', at), text.size());
    } else if (c == '/' && text.substr(at, 2) == "/*") {
      at = std::min(text.find("*/", at + 2), text.size()) + 1;
    } else if (!in_number && std::string_view("{},+- \t\r\n").find(c) == none) {
      return at;
    }
  }
  return text.size();
}

/// Weights and images that are kept as arrays.
void blank_tables(std::string& text) {
  constexpr std::size_t min_bytes = 4096;
  for (std::size_t at = 0; (at = text.find('{', at)) != none;) {
    const std::size_t end = end_of_numbers(text, at);
    const std::size_t before = text.find_last_not_of(" \t\r\n", at - 1);
    const bool is_table =
        at > 0 && before != none && text[before] == '=' && text[end] == '}' && end - at > min_bytes;
    for (++at; is_table && at < end; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
    at = std::max(at, end);
  }
}

}  // namespace

std::string blanked_for_parser(std::string text) {
  blank_lambda_annotations(text);
  blank_false_backslashes(text);
  blank_tables(text);
  return text;
}

}  // namespace cli::sites
