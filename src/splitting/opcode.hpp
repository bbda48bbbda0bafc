#pragma once

#include <string>
#include <vector>

#include "src/io/strings.hpp"

namespace cli::splitting {

/// Whether `list`, whose words have a space on either side, holds this word.
inline bool is_among(const std::string& word, std::string_view list) {
  for (std::size_t at = 0; !word.empty() && (at = list.find(word, at + 1)) != std::string::npos;) {
    if (list[at - 1] == ' ' && list.substr(at + word.size(), 1) == " ") return true;
  }
  return false;
}

/// IMAD.WIDE.U32 or mad.lo.s32.
struct opcode {
  std::string text;
  std::string name;
  std::vector<std::string> modifiers;

  explicit opcode(std::string whole) : text(std::move(whole)) {
    std::size_t point = text.find('.');
    name = text.substr(0, point);
    while (point != std::string::npos) {
      const std::size_t start = point + 1;
      point = text.find('.', start);
      modifiers.push_back(text.substr(start, point - start));
    }
  }

  bool is_any(std::string_view names) const { return is_among(name, names); }

  bool has(const char* modifier) const {
    return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
  }

  bool has_only(std::string_view known) const {
    return std::all_of(modifiers.begin(), modifiers.end(),
                       [&](const std::string& each) { return is_among(each, known); });
  }
};

}  // namespace cli::splitting
