// launchfit audit
#pragma once

#include <iosfwd>
#include <launchfit/model/dims.hpp>
#include <optional>

#include "src/sites/source_options.hpp"

namespace cli::audit {

struct command_options {
  std::vector<std::string> files;
  std::vector<std::string> devices;
  std::string trace;
  sites::source_options sources;
  std::optional<launchfit::extents> block = launchfit::extents(1024);
  bool is_block_given = false;
  std::optional<std::int64_t> shared_bytes;
  std::string filter;
  std::vector<std::string> excluded;
  std::optional<std::string> baseline;
  std::string toolkit;
  bool split = false;
  bool json = false;
  bool sarif = false;
};

/// Returns the exit status, and throws on bad input.
int execute(const command_options& options, std::ostream& out);

}  // namespace cli::audit
