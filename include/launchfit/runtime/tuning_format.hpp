// The text of a tuning file. docs/tuning.md describes it.
#pragma once

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <launchfit/planner/choose.hpp>
#include <launchfit/runtime/tuning_key.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

constexpr int tuning_version = 1;
constexpr std::size_t max_tuning_bytes = std::size_t{64} << 20U;

struct tuning_entry {
  tuning_key key;
  tuned_choice choice;
  std::string remark;  ///< For people. It comes last, so a line that was cut short lacks it.
  int line = 0;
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

LAUNCHFIT_COLD inline std::string choice_field(const tuned_choice& choice) {
  if (choice.variant >= 0) return text({"variant ", choice.variant});
  const bool limited = choice.max_blocks <= INT32_MAX;
  return text({"block ", choice.block, limited ? text({", grid ", choice.max_blocks}) : ""});
}

LAUNCHFIT_COLD inline bool read_choice(const std::string& field, tuned_choice& choice) {
  field_reader in(field);
  if (in.take("variant ")) return in.take_number(choice.variant) && in.at_end();
  choice.block = {};
  return in.take("block ") && in.take_number(choice.block.x) &&
         (!in.take(" x ") || in.take_number(choice.block.y)) &&
         (!in.take(" x ") || in.take_number(choice.block.z)) &&
         (!in.take(", grid ") || (in.take_number(choice.max_blocks) && choice.max_blocks > 0)) &&
         in.at_end();
}

/// Writes as %XX whatever would end a field or a line, start a comment, or be trimmed.
LAUNCHFIT_COLD inline std::string escaped(const std::string& field) {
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
LAUNCHFIT_COLD inline tuning_key escaped_key(const tuning_key& key) {
  return {escaped(key.gpu), escaped(key.kernel), key.resources, key.work, key.size};
}

inline std::string line_of(const tuning_entry& entry) {
  const tuning_key& key = entry.key;
  return text({key.gpu, " | ", key.kernel, " | ", key.resources, " | ", key.work, " | ", key.size,
               " | ", choice_field(entry.choice), " | ", entry.remark});
}

LAUNCHFIT_COLD inline void trim(std::string& part) {
  part.erase(part.find_last_not_of(" \t\r") + 1);
  part.erase(0, part.find_first_not_of(" \t\r"));
}

/// Sets `part` to what lies from `start` to the next separator, and moves `start` past that.
LAUNCHFIT_COLD inline bool take_part(const std::string& whole, char separator, std::size_t& start,
                                     std::string& part) {
  if (start >= whole.size()) return false;
  const std::size_t end = smaller(whole.find(separator, start), whole.size());
  part.assign(whole, start, end - start);
  start = end + 1;
  return true;
}

LAUNCHFIT_COLD inline bool read_entry(const std::string& line, tuning_entry& entry) {
  tuning_key& key = entry.key;
  std::string choice;
  std::size_t start = 0;
  for (std::string* const field :
       {&key.gpu, &key.kernel, &key.resources, &key.work, &key.size, &choice, &entry.remark}) {
    if (!take_part(line, '|', start, *field)) return false;
    trim(*field);
  }
  return start >= line.size() && read_choice(choice, entry.choice);
}

LAUNCHFIT_COLD inline std::string header_problem(const std::string& line) {
  field_reader in(line);
  int version = 0;
  if (!in.take("launchfit tuning ") || !in.take_number(version) || !in.at_end()) {
    return text({"is not a tuning file: it does not start with \"launchfit tuning ", tuning_version,
                 "\" in UTF-8"});
  }
  if (version == tuning_version) return {};
  return text({"has format version ", version, ", and this launchfit knows ", tuning_version});
}

inline std::size_t start_of_text(const std::string& bytes) {
  return bytes.compare(0, 3, "\xEF\xBB\xBF") == 0 ? 3 : 0;
}

/// Walks over the lines that should hold an entry. A file with nothing in it has none.
class tuning_reader {
 public:
  LAUNCHFIT_COLD explicit tuning_reader(const std::string& bytes)
      : bytes_(bytes), start_(start_of_text(bytes)) {
    has_header = next_with_text();
    if (has_header) problem = header_problem(line);
  }

  LAUNCHFIT_COLD bool next() {
    while (problem.empty() && next_with_text()) {
      if (line[0] != '#') return true;
    }
    return false;
  }

  bool has_header = false;
  std::string problem;  ///< Why none of the file can be used, to follow its name; or empty.
  std::string line;
  int number = 0;

 private:
  LAUNCHFIT_COLD bool next_with_text() {
    while (take_part(bytes_, '\n', start_, line)) {
      ++number;
      trim(line);
      if (!line.empty()) return true;
    }
    return false;
  }

  const std::string& bytes_;
  std::size_t start_;
};

/// Returns why the file cannot be used, to follow its name; or nothing.
LAUNCHFIT_COLD inline std::string read_tuning_bytes(const std::string& path, std::string& bytes) {
  std::FILE* const file = std::fopen(path.c_str(), "rb");
  bool failed = file == nullptr;
  while (!failed && std::feof(file) == 0 && bytes.size() <= max_tuning_bytes) {
    char block[4096];
    bytes.append(block, std::fread(block, 1, sizeof block, file));
    failed = std::ferror(file) != 0;
  }
  std::string problem;
  if (failed) append(problem, {"cannot be read: ", std::strerror(errno)});
  if (!failed && bytes.size() > max_tuning_bytes) append(problem, {"is over 64 MiB"});
  if (file != nullptr) (void)std::fclose(file);
  if (!problem.empty()) bytes.clear();
  return problem;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
