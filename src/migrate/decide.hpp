// Decides what becomes of each <<<>>>.
#pragma once

#include "src/migrate/rewrite.hpp"
#include "src/named_device.hpp"

namespace cli::migrate {

enum class action { split, exact, left, unneeded };

struct decision {
  const sites::site* at = nullptr;
  std::string kernel;
  action taken = action::left;
  new_launch launch;
  std::string cause;  ///< Why it is left, or is not split.
  std::string advice;
  std::vector<std::string> still_fails_on;
};

/// With `devices`, only the sites that may fail on one are rewritten.
std::vector<decision> decide(const sites::source_tree& sources, const sites::site_list& found,
                             const migrate_options& options, const inventory& code,
                             const std::vector<named_device>& devices);

}  // namespace cli::migrate
