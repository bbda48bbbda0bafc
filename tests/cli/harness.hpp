#pragma once

#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "src/cli/command_line.hpp"
#include "src/code/toolkit.hpp"
#include "tests/support/checks.hpp"

struct outcome {
  int code;
  std::string out;
  std::string err;

  nlohmann::json json() const { return nlohmann::json::parse(out); }
};

inline outcome launchfit_command(const std::vector<std::string>& arguments) {
  std::vector<const char*> argv{"launchfit"};
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  std::ostringstream out;
  std::ostringstream err;
  const int code = cli::run_command_line(static_cast<int>(argv.size()), argv.data(), out, err);
  return {code, out.str(), err.str()};
}

inline outcome plan_for(const std::string& device, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"plan", "--device", device, "--registers", "40"});
  return launchfit_command(flags);
}

inline void check_bad_usage(const outcome& result, const std::string& cause) {
  CHECK(result.code == 2);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, contains(cause));
}

inline std::string replaced(std::string text, const std::string& old, const std::string& with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += with.size())
    text.replace(at, old.size(), with);
  return text;
}

inline std::size_t occurrences(const std::string& text, const std::string& part) {
  return (text.size() - replaced(text, part, "").size()) / part.size();
}

inline bool lacks_nvdisasm() {
  return cli::toolkit().copies_of("nvdisasm").empty() && skipped("no nvdisasm");
}
