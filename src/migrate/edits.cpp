#include "src/migrate/edits.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace cli::migrate {
namespace {

constexpr std::size_t context_lines = 3;

void sort_by_place(std::vector<edit>& edits) {
  std::multimap<std::pair<std::size_t, std::size_t>, edit> by_place;  // It keeps ties in order.
  for (const edit& each : edits) by_place.emplace(std::make_pair(each.from, each.to), each);
  edits.clear();
  for (const auto& each : by_place) edits.push_back(each.second);
}

/// Each with its line end.
std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// The old lines from `first` up to `end` give way to others.
struct change {
  std::size_t first;
  std::size_t end;
  std::vector<std::string> lines;
};

std::vector<change> changes_of(const std::string& text, const std::vector<std::string>& lines,
                               const std::vector<edit>& edits) {
  std::vector<std::size_t> starts{0};
  for (const std::string& line : lines) starts.push_back(starts.back() + line.size());
  const auto line_at = [&](std::size_t offset) {
    return static_cast<std::size_t>(std::upper_bound(starts.begin() + 1, starts.end() - 1, offset) -
                                    starts.begin() - 1);
  };
  std::vector<change> changes;
  for (auto next = edits.begin(); next != edits.end();) {
    change made{line_at(next->from), line_at(next->from), {}};
    const std::size_t start = starts[made.first];
    std::vector<edit> within;
    for (; next != edits.end() && line_at(next->from) <= made.end; ++next) {
      made.end = line_at(next->to) + 1;
      within.push_back({next->from - start, next->to - start, next->with});
    }
    made.lines = lines_of(edited(text.substr(start, starts[made.end] - start), within));
    for (; made.end > made.first && made.lines.back() == lines[made.end - 1]; --made.end)
      made.lines.pop_back();
    changes.push_back(std::move(made));
  }
  return changes;
}

}  // namespace

std::string comma_separated(const std::vector<std::string>& items, bool has_earlier) {
  std::string text;
  for (const std::string& each : items) text += (has_earlier || !text.empty() ? ", " : "") + each;
  return text;
}

std::string line_end_of(const std::string& text) {
  const std::size_t end = text.find('\n');
  return end != std::string::npos && end > 0 && text[end - 1] == '\r' ? "\r\n" : "\n";
}

std::string edited(const std::string& text, std::vector<edit> edits) {
  sort_by_place(edits);
  std::string result;
  std::size_t done = 0;
  for (const edit& each : edits) {
    result.append(text, done, each.from - done).append(each.with);
    done = each.to;
  }
  return result.append(text, done);
}

std::string unified_diff(const std::string& path, const std::string& text,
                         std::vector<edit> edits) {
  // git takes a hunk that changes nothing for damage.
  const auto is_void = [](const edit& each) { return each.from == each.to && each.with.empty(); };
  edits.erase(std::remove_if(edits.begin(), edits.end(), is_void), edits.end());
  sort_by_place(edits);
  const std::vector<std::string> lines = lines_of(text);
  const std::vector<change> changes = changes_of(text, lines, edits);
  const char* const end_of_name = path.find(' ') == std::string::npos ? "\n" : "\t\n";
  std::string diff = "--- a/" + path + end_of_name + "+++ b/" + path + end_of_name;
  std::size_t growth = 0;  // Modulo 2^64.
  for (auto next = changes.begin(); next != changes.end();) {
    const std::size_t first = next->first - std::min(next->first, context_lines);
    const std::size_t new_first = first + growth;
    std::size_t at = first;
    std::string body;
    const auto add = [&](char mark, const std::string& line) {
      body += mark + line + (line.back() == '\n' ? "" : "\n\\ No newline at end of file\n");
    };
    do {
      while (at < next->first) add(' ', lines[at++]);
      while (at < next->end) add('-', lines[at++]);
      for (const std::string& line : next->lines) add('+', line);
      growth += next->lines.size() - (next->end - next->first);
      ++next;
    } while (next != changes.end() && next->first - at <= 2 * context_lines);
    for (const std::size_t end = std::min(at + context_lines, lines.size()); at < end;)
      add(' ', lines[at++]);
    diff += "@@ -" + std::to_string(first + 1) + ',' + std::to_string(at - first) + " +" +
            std::to_string(new_first + 1) + ',' + std::to_string(at + growth - new_first) +
            " @@\n" + body;
  }
  return diff;
}

}  // namespace cli::migrate
