// launchfit run
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "src/remedy/remedy.hpp"

namespace cli::run {

struct command_options {
  std::vector<std::string> command;
  std::optional<std::string> device;
  std::vector<std::string> code;
  std::string toolkit;
  std::string rescue = "needed";
  remedy::kind_type only_remedy = remedy::none;
  std::vector<std::string> shrink;
  std::optional<std::string> record;
};

/// This process becomes the program, so it returns only if that cannot start.
int execute(const command_options& options, std::ostream& err);

}  // namespace cli::run
