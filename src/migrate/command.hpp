// launchfit migrate
#pragma once

#include <iosfwd>

#include "src/migrate/patch_style.hpp"
#include "src/sites/source_options.hpp"

namespace cli::migrate {

struct command_options {
  sites::source_options sources;
  std::vector<std::string> binaries;
  std::vector<std::string> devices;
  std::string toolkit;
  patch_style style;
  bool write = false;
  bool json = false;
};

/// Returns the exit status, and throws on bad input.
int execute(const command_options& options, std::ostream& out, std::ostream& err);

}  // namespace cli::migrate
