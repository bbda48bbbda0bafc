#pragma once

#include <algorithm>
#include <array>
#include <launchfit/model/dims.hpp>
#include <map>

#include "src/remedy/split_obstacle.hpp"

namespace cli {

/// Whether a kernel computes the same in smaller blocks, for each axis.
struct split_verdict {
  std::array<split_obstacle, 3> why_not;
  /// Why some of its code was not examined. Then no axis is allowed.
  split_obstacle unexamined;
  /// 0 without any. A driver cannot tell bounds of 1024 from none, and only the code can.
  int launch_bounds = 0;
  /// Though x is not allowed, it is for a launch whose grid and block have no y or z.
  bool allows_x_if_flat = false;
  /// What is allowed is so even where warps get other threads, and in blocks of any width.
  bool ignores_warps = true;

  static split_verdict never(const split_obstacle& why) {
    return {{why, why, why}, why.is_unexamined() ? why : split_obstacle(), 0, false, false};
  }

  static split_verdict unreadable(const std::string& error) {
    return never({split_obstacle::unreadable_code, {error}});
  }

  bool is_examined() const { return !unexamined; }
  bool allows(std::size_t axis) const { return !why_not[axis]; }

  launchfit::axes axes() const {
    launchfit::axes along;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (allows(axis)) along = along | static_cast<launchfit::axis>(axis);
    }
    return along;
  }

  /// What holds whichever of the two is the code that runs.
  void narrow_to(const split_verdict& other) {
    allows_x_if_flat =
        (allows(0) || allows_x_if_flat) && (other.allows(0) || other.allows_x_if_flat);
    ignores_warps = ignores_warps && other.ignores_warps;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (allows(axis)) why_not[axis] = other.why_not[axis];
    }
    if (is_examined()) unexamined = other.unexamined;
    launch_bounds = std::max(launch_bounds, other.launch_bounds);
  }

  void rule_out(const split_obstacle& why) { narrow_to(never(why)); }
};

using split_verdicts = std::map<std::string, split_verdict>;  ///< By symbol.

/// For a launch that may be of any of these kernels.
template <class Symbols>
split_verdict verdict_on_all(const Symbols& symbols, const split_verdicts& verdicts) {
  split_verdict verdict;
  for (const std::string& symbol : symbols) verdict.narrow_to(verdicts.at(symbol));
  return verdict;
}

}  // namespace cli
