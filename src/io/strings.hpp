// What C++17's strings lack.
#pragma once

#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <string_view>

namespace cli {

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::string trimmed(std::string_view text) {
  constexpr const char* blanks = " \t\r\n";
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  return std::string(text.substr(std::min(text.find_first_not_of(blanks), text.size())));
}

/// Empty if it is not set.
inline std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

inline std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// Names come from files and programs, and must not steer the terminal.
inline std::string printable(std::string line) {
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return line;
}

/// The patterns are a shell's, with its `@(one|other)`.
inline bool matches_any(const std::string& text, std::initializer_list<const char*> patterns) {
  return std::any_of(patterns.begin(), patterns.end(), [&](const char* pattern) {
    return fnmatch(pattern, text.c_str(), FNM_EXTMATCH) == 0;
  });
}

}  // namespace cli
