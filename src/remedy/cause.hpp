#pragma once

#include <launchfit/model/kernel_resources.hpp>
#include <launchfit/model/work.hpp>
#include <launchfit/planner/rules.hpp>
#include <memory>

#include "src/remedy/split_obstacle.hpp"

namespace cli {

/// What stops a launch by the planner's rules, and all that the planner was given.
struct refused_plan {
  launchfit::detail::obstacle obstacle;
  launchfit::device_limits gpu;
  launchfit::kernel_resources kernel;
  launchfit::work work;
};

/// Why a launch fails, or cannot be judged, or fits only with a proviso. wording/causes.hpp puts it
/// into words.
struct cause {
  /// A comment says which of the other fields the kind sets.
  enum kind_type {
    none,

    // The launch.
    refused,          ///< `plan`
    grid_axis,        ///< `names`: the axis. `need` and `room` are blocks.
    missing_opt_in,   ///< `need` and `room` are bytes.
    wrong_split,      ///< `split`
    unchecked_split,  ///< `split`

    // The kernel's code.
    static_shared,  ///< `need` and `room` are bytes.
    non_portable_cluster,
    spills,           ///< `need` is bytes, and `room` the registers that its launch bounds leave.
    spills_in_stack,  ///< The same.
    garbled_log,
    only_ptx,          ///< `need` is the architecture to compile for.
    only_foreign_ptx,  ///< The same.
    no_launch_found,   ///< `room` is threads.

    // The site's source.
    unparsed_site,
    unbuilt_kernel,
    stale_binary,     ///< `names`: the binary, and the newer source.
    unreadable_work,  ///< `names`: the expression.
    open_condition,   ///< `names`: the macro.
    doubted_default,  ///< `names`: the macro, and a header that was not found or "".
    run_time_kernel,
    run_time_modifier,
    run_time_block,   ///< `names`: an undeclared name or "". `room` is threads.
    run_time_shared,  ///< `names`: the same.
    any_block_fits,
  };

  kind_type kind = none;
  std::vector<std::string> names;
  std::int64_t need = 0;
  std::int64_t room = 0;
  split_obstacle split;
  std::shared_ptr<const refused_plan> plan;
  /// The launch's size is chosen at run time.
  bool do_smaller_sizes_fit = false;

  explicit operator bool() const { return kind != none; }
};

}  // namespace cli
