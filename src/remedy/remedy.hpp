// What is the remedy for a launch that does not fit? One function chooses, for `run`, for the
// advice of `audit` and `plan`, and for `migrate`.
#pragma once

#include <bitset>
#include <optional>

#include "src/remedy/fit_verdict.hpp"
#include "src/remedy/launch_shape.hpp"
#include "src/remedy/split_verdict.hpp"
#include "src/remedy/twin_verdict.hpp"

namespace cli {

/// Why a launch is not split.
enum class no_split {
  none,
  tied_blocks,
  shared_memory,
  unproved,  ///< On `remedy::axis`, by the kernel's split_verdict.
  no_other_block,
};

/// Why no twin mends it.
enum class no_twin {
  none,
  impossible,  ///< By the kernel's twin_verdict.
  fixed_shape,
  launch_bounds,
  illegal_indices,
  threads_work_together,
  huge_launch,
  unusable,  ///< One was tried.
};

struct remedy {
  /// In the order of preference.
  enum kind_type { none, opt_in, split, renumber, bound, shrink, kinds };
  /// What must be found out before a choice can be made.
  enum class fact { nothing, split_verdict, twin_verdict };

  kind_type kind = none;
  launchfit::dims block;        ///< What is launched. grid_under() gives the grid.
  twin_spec twin;               ///< To renumber or to bound.
  bool opts_in = false;         ///< Besides, or alone.
  bool is_plain_split = false;  ///< lf::split would do it too.

  bool needs_flat_launch = false;

  // Without one.
  fact lacks = fact::nothing;
  no_split why_not_split = no_split::none;
  std::size_t axis = 0;
  no_twin why_no_twin = no_twin::none;
  bool could_shrink = false;  ///< To `block`, on the user's word.

  explicit operator bool() const { return kind != none; }
  bool has_twin() const { return kind == renumber || kind == bound; }
};

using remedy_set = std::bitset<remedy::kinds>;

inline remedy_set only_remedy(remedy::kind_type kind) { return remedy_set().set(kind); }

struct remedy_question {
  launchfit::device_limits gpu;
  launchfit::kernel_resources kernel;
  launch_shape launch;
  const split_verdict* proof = nullptr;
  const twin_verdict* twins = nullptr;
  std::vector<twin_spec> unusable_twins;  ///< They did not compile, or did not fit.
  bool may_shrink = false;

  std::int64_t max_threads = INT64_MAX;         ///< The driver's word, beside the model's.
  std::int64_t max_dynamic_shared = INT64_MAX;  ///< What the kernel has been given.
  remedy_set permitted = remedy_set().set();
  bool is_forced = false;  ///< It is to be mended though it fits, as a test.
};

/// The first remedy that applies.
remedy choose_remedy(const remedy_question& question);

/// Nothing if the remedy, which may have been chosen for another grid, does not serve this one.
std::optional<launchfit::dims> grid_under(const remedy& chosen, const launch_shape& asked);

}  // namespace cli
