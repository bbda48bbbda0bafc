// Cuts PTX into words, strings and single signs.
#pragma once

#include "src/io/strings.hpp"

namespace cli {

inline bool is_ptx_word_letter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%' ||
         c == '.';
}

/// An identifier, an opcode, a directive or a number.
inline bool is_ptx_word(std::string_view token) {
  return !token.empty() && is_ptx_word_letter(token[0]);
}

inline bool is_ptx_name(std::string_view token) {
  return is_ptx_word(token) && token[0] != '.' && (token[0] < '0' || token[0] > '9');
}

/// Its tokens are views of the text.
class ptx_lexer {
 public:
  explicit ptx_lexer(std::string_view text) : rest_(text) {}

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

  /// From `open`, the brace that has just been read, to the one that closes it.
  std::string_view body_from(std::string_view open) {
    std::string_view last = open;
    for (std::size_t depth = 1; depth > 0 && !last.empty();) {
      last = next();
      if (last == "{") ++depth;
      if (last == "}") --depth;
    }
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size spans both views.
    return {open.data(), static_cast<std::size_t>(last.data() - open.data()) + last.size()};
  }

 private:
  std::size_t word_length() const {
    std::size_t length = 0;
    while (length < rest_.size()) {
      const bool is_scope = length > 0 && rest_.substr(length, 2) == "::";  // ld.shared::cta
      if (!is_scope && !is_ptx_word_letter(rest_[length])) break;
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

}  // namespace cli
