// What becomes of a site, and what that is decided from.
#pragma once

#include "src/code/toolkit.hpp"
#include "src/devices/named_device.hpp"
#include "src/migrate/patch_style.hpp"
#include "src/migrate/rewrite.hpp"
#include "src/remedy/split_verdict.hpp"

namespace cli::migrate {

enum class action { split, exact, left, unneeded, bounded, opted_in };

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
  split_verdict proof;  ///< For every build, if it can become a call.
  std::vector<edit> opt_in;

  std::string why_left;     ///< From cannot_rewrite, or why it was not judged.
  std::string why_no_call;  ///< The same, for one that is mended in another way.
  split_obstacle why_not_split;
  advice next_step = advice::none;
  bool is_only_estimated_to_fit = false;
  std::vector<std::string> still_fails_on;
};

struct migration_inputs {
  const sites::source_tree& sources;
  const inventory& code;
  std::vector<named_device> devices;
  toolkit tools;
  patch_style style;
};

}  // namespace cli::migrate
