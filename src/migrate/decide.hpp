// Decides what becomes of each <<<>>>.
#pragma once

#include "src/code/toolkit.hpp"
#include "src/devices/named_device.hpp"
#include "src/migrate/rewrite.hpp"
#include "src/remedy/split_obstacle.hpp"

namespace cli::migrate {

enum class action { split, exact, left, unneeded };

/// What a person could do for a site that becomes `exact`.
enum class advice {
  none,
  check_each_kernel,
  use_legal_block,
  use_variants,
  split_if_all_builds_can,
  rework_shared_kernel,
  rework_indexing,
};

struct decision {
  const sites::site* at = nullptr;
  std::string kernel;
  action taken = action::left;
  new_launch launch;

  std::string why_left;  ///< From cannot_rewrite.
  split_obstacle why_not_split;
  advice next_step = advice::none;
  bool is_only_estimated_to_fit = false;
  std::vector<std::string> still_fails_on;
};

/// With `devices`, only the sites that may fail on one are rewritten.
std::vector<decision> decide(const sites::source_tree& sources, const sites::site_list& found,
                             const inventory& code, const std::vector<named_device>& devices,
                             const toolkit& tools);

}  // namespace cli::migrate
