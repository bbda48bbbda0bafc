// A tuning file with all its lines, for changing it. Launches need only its entries.
#pragma once

#include <launchfit/tuning/format.hpp>
#include <string>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

struct tuning_text {
  std::string problem;  ///< Why none of it can be used, to follow the file's name; or empty.
  std::vector<std::string> lines;
  std::vector<tuning_entry> entries;
  std::vector<int> damaged_lines;
};

LAUNCHFIT_COLD inline tuning_text parse_tuning(const std::string& bytes) {
  tuning_reader reader(bytes);
  tuning_text file{reader.problem, {}, {}, {}};
  if (!reader.has_header || !reader.problem.empty()) return file;

  std::string line;
  for (std::size_t start = start_of_text(bytes); take_part(bytes, '\n', start, line);)
    file.lines.push_back(line);
  while (reader.next()) {
    tuning_entry entry;
    entry.line = reader.number;
    if (read_entry(reader.line, entry)) {
      file.entries.push_back(std::move(entry));
    } else {
      file.damaged_lines.push_back(reader.number);
    }
  }
  return file;
}

LAUNCHFIT_COLD inline tuning_text read_tuning(const std::string& path) {
  std::string bytes;
  const std::string problem = read_tuning_bytes(path, bytes);
  return problem.empty() ? parse_tuning(bytes) : tuning_text{problem, {}, {}, {}};
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
