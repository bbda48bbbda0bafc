// Lines of a program's output, as they were before a terminal or a web page had them.
#pragma once

#include <streambuf>
#include <string>
#include <string_view>
#include <utility>

namespace cli {

constexpr std::size_t max_line_bytes = 1 << 20;

/// A web page turns spaces into no-break ones, and quotes into curly ones.
inline void undo_typography_at_end(std::string& line) {
  const std::pair<std::string_view, char> changes[] = {{"\u00A0", ' '},  {"\u202F", ' '},
                                                       {"\u2018", '\''}, {"\u2019", '\''},
                                                       {"\u201C", '"'},  {"\u201D", '"'}};
  for (const auto& [fancy, plain] : changes) {
    if (line.size() >= fancy.size() &&
        line.compare(line.size() - fancy.size(), fancy.size(), fancy) == 0)
      line.replace(line.size() - fancy.size(), fancy.size(), 1, plain);
  }
}

/// The next line without colour codes; a carriage return also ends one. False at the end.
/// `is_whole` learns whether the line had its ending.
inline bool next_line(std::streambuf& text, std::string& line, bool* is_whole = nullptr) {
  constexpr int end = std::char_traits<char>::eof();
  line.clear();
  for (int c = text.sbumpc(); c != end; c = text.sbumpc()) {
    if (c == '\n' || c == '\r') return true;
    if (c == '\033' && text.sgetc() == '[') {
      do {
        c = text.snextc();
      } while (c >= ' ' && c < '@');
      if (c >= '@') text.sbumpc();
    } else if (line.size() < max_line_bytes) {
      line += static_cast<char>(c);
      if (c >= 0x80) undo_typography_at_end(line);
    }
  }
  if (is_whole != nullptr && !line.empty()) *is_whole = false;
  return !line.empty();
}

}  // namespace cli
