// All that a tuning file holds, for tests to look at.
#pragma once

#include <launchfit/runtime/tuning_format.hpp>
#include <string>
#include <vector>

struct tuning_contents {
  std::string problem;
  std::vector<launchfit::detail::tuning_entry> entries;
  std::vector<int> damaged_lines;
};

inline tuning_contents parse_tuning(const std::string& bytes) {
  launchfit::detail::tuning_reader reader(bytes);
  tuning_contents file{reader.problem, {}, {}};
  while (reader.next()) {
    launchfit::detail::tuning_entry entry;
    if (read_entry(reader.line, entry)) {
      file.entries.push_back(entry);
    } else {
      file.damaged_lines.push_back(reader.number);
    }
  }
  return file;
}

inline tuning_contents read_tuning(const std::string& path) {
  std::string bytes;
  const std::string problem = launchfit::detail::read_tuning_bytes(path, bytes);
  return problem.empty() ? parse_tuning(bytes) : tuning_contents{problem, {}, {}};
}
