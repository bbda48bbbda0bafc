// The text of a tuning file. docs/tuning.md describes it.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <launchfit/model/tuned_choice.hpp>
#include <launchfit/model/tuning_key.hpp>
#include <string>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int tuning_version = 1;
constexpr std::size_t most_tuning_bytes = std::size_t{64} << 20U;

struct tuning_entry {
  tuning_key key;
  tuned_choice choice;
  std::string remark;  ///< For people. It comes last, so a line that was cut short lacks it.
  int line = 0;
};

struct tuning_text {
  std::string problem;  ///< Why none of it can be used, to follow the file's name; or empty.
  std::vector<std::string> lines;
  std::vector<tuning_entry> entries;
  std::vector<int> damaged_lines;
};

/// Reads a field from left to right.
class field_reader {
 public:
  explicit field_reader(const std::string& field)
      : next_(field.c_str()), end_(next_ + field.size()) {}

  bool take(const char* words) {
    if (std::strncmp(next_, words, std::strlen(words)) != 0) return false;
    next_ += std::strlen(words);
    return true;
  }

  /// A number from 0 to 2^31 - 1.
  template <class Integer>
  bool take_number(Integer& number) {
    const char* const first = next_;
    std::int64_t value = 0;
    while (*next_ >= '0' && *next_ <= '9' && value <= INT32_MAX)
      value = 10 * value + (*next_++ - '0');
    number = static_cast<Integer>(value);
    return next_ != first && value <= INT32_MAX;
  }

  bool at_end() const { return next_ == end_; }

 private:
  const char* next_;
  const char* end_;
};

inline std::string choice_field(const tuned_choice& choice) {
  if (choice.variant >= 0) return text({"variant ", choice.variant});
  const bool limited = choice.most_blocks <= INT32_MAX;
  return text({"block ", choice.block, limited ? text({", grid ", choice.most_blocks}) : ""});
}

inline bool read_choice(const std::string& field, tuned_choice& choice) {
  field_reader in(field);
  if (in.take("variant ")) return in.take_number(choice.variant) && in.at_end();
  choice.block = {};
  return in.take("block ") && in.take_number(choice.block.x) &&
         (!in.take(" x ") || in.take_number(choice.block.y)) &&
         (!in.take(" x ") || in.take_number(choice.block.z)) &&
         (!in.take(", grid ") || (in.take_number(choice.most_blocks) && choice.most_blocks > 0)) &&
         in.at_end();
}

/// Writes as %XX whatever would end a field or a line, start a comment, or be trimmed.
inline std::string escaped(const std::string& field) {
  std::string safe;
  for (std::size_t i = 0; i < field.size(); ++i) {
    const auto letter = static_cast<unsigned char>(field[i]);
    const bool outer_space = letter == ' ' && (i == 0 || i + 1 == field.size());
    if (letter < ' ' || letter == '|' || letter == '%' || letter == '#' || outer_space) {
      char code[4];
      (void)std::snprintf(code, sizeof code, "%%%02X", letter);
      safe += code;
    } else {
      safe += field[i];
    }
  }
  return safe;
}

/// The key as entries hold it.
inline tuning_key escaped(const tuning_key& key) {
  return {escaped(key.gpu), escaped(key.kernel), key.resources, key.work, key.size};
}

inline std::string line_of(const tuning_entry& entry) {
  const tuning_key& key = entry.key;
  return text({key.gpu, " | ", key.kernel, " | ", key.resources, " | ", key.work, " | ", key.size,
               " | ", choice_field(entry.choice), " | ", entry.remark});
}

inline std::string trimmed(const std::string& piece) {
  const std::size_t first = piece.find_first_not_of(" \t\r");
  if (first == std::string::npos) return {};
  return piece.substr(first, piece.find_last_not_of(" \t\r") + 1 - first);
}

inline std::vector<std::string> split(const std::string& whole, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start < whole.size();) {
    const std::size_t end = smaller(whole.find(separator, start), whole.size());
    pieces.push_back(whole.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

inline bool read_entry(const std::string& line, tuning_entry& entry) {
  std::vector<std::string> fields = split(line, '|');
  if (fields.size() != 7) return false;
  for (std::string& field : fields) field = trimmed(field);
  entry.key = {fields[0], fields[1], fields[2], fields[3], fields[4]};
  entry.remark = fields[6];
  return read_choice(fields[5], entry.choice);
}

inline std::string header_problem(const std::string& line) {
  field_reader in(line);
  int version = 0;
  if (!in.take("launchfit tuning ") || !in.take_number(version) || !in.at_end()) {
    return text({"is not a tuning file: it does not start with \"launchfit tuning ", tuning_version,
                 "\" in UTF-8"});
  }
  if (version == tuning_version) return {};
  return text({"has format version ", version, ", and this launchfit knows ", tuning_version});
}

/// A file with nothing in it is a tuning file without entries.
LAUNCHFIT_COLD inline tuning_text parse_tuning(const std::string& bytes) {
  tuning_text file;
  file.lines = split(bytes.substr(bytes.compare(0, 3, "\xEF\xBB\xBF") == 0 ? 3 : 0), '\n');
  bool has_header = false;
  int number = 0;
  for (const std::string& whole_line : file.lines) {
    ++number;
    const std::string line = trimmed(whole_line);
    if (line.empty() || (has_header && line[0] == '#')) continue;
    tuning_entry entry;
    entry.line = number;
    if (!has_header) {
      file.problem = header_problem(line);
      if (!file.problem.empty()) break;
      has_header = true;
    } else if (read_entry(line, entry)) {
      file.entries.push_back(std::move(entry));
    } else {
      file.damaged_lines.push_back(number);
    }
  }
  if (!has_header) file.lines.clear();
  return file;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
