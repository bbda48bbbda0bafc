#pragma once

#include <algorithm>
#include <array>
#include <launchfit/model/dims.hpp>
#include <map>
#include <string>

namespace cli {

/// Whether a kernel computes the same in smaller blocks, for each axis.
struct split_verdict {
  /// Empty where it does. Otherwise it completes "The kernel ...".
  std::array<std::string, 3> why_not;
  /// Unless empty, some of its code could not be examined for this cause, and no axis is allowed.
  std::string obstacle;
  /// 0 without any. A driver cannot tell bounds of 1024 from none, and only the code can.
  int launch_bounds = 0;

  static split_verdict never(const std::string& why) { return {{why, why, why}}; }

  static split_verdict unexamined(const std::string& cause) {
    split_verdict verdict = never("could not be examined: " + cause);
    verdict.obstacle = cause;
    return verdict;
  }

  bool is_examined() const { return obstacle.empty(); }

  launchfit::axes axes() const {
    launchfit::axes along;
    const launchfit::axis names[] = {launchfit::axis::x, launchfit::axis::y, launchfit::axis::z};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (allows(axis)) along = along | names[axis];
    }
    return along;
  }

  bool allows(std::size_t axis) const { return why_not[axis].empty(); }

  /// Whether the no says that the analysis gave up, and not what the kernel does.
  bool is_beyond_analysis(std::size_t axis) const {
    const auto limits = {"analys",         "indirect",    "recursive",
                         "cannot be read", "not with it", "past the end"};
    return std::any_of(limits.begin(), limits.end(), [&](const char* words) {
      return why_not[axis].find(words) != std::string::npos;
    });
  }

  /// What holds whichever of the two is the code that runs.
  void narrow_to(const split_verdict& other) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (allows(axis)) why_not[axis] = other.why_not[axis];
    }
    if (is_examined()) obstacle = other.obstacle;
    launch_bounds = std::max(launch_bounds, other.launch_bounds);
  }
};

using split_verdicts = std::map<std::string, split_verdict>;  ///< By symbol.

/// For a launch that may be of any of these kernels.
template <class Symbols>
split_verdict verdict_on_all(const Symbols& symbols, const split_verdicts& verdicts) {
  split_verdict verdict;
  for (const std::string& symbol : symbols) verdict.narrow_to(verdicts.at(symbol));
  return verdict;
}

/// The answer to "can it be split?"
inline std::string describe(const split_verdict& verdict) {
  std::string allowed;
  std::string refused;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string letter(1, "xyz"[axis]);
    if (verdict.allows(axis)) allowed += (allowed.empty() ? "" : ", ") + letter;
    if (!verdict.allows(axis) && refused.empty())
      refused = "not along " + letter + ": it " + verdict.why_not[axis];
  }
  if (allowed.empty()) return "no: it " + verdict.why_not[0] + ".";
  if (refused.empty()) return "yes, it does the same in smaller blocks.";
  return refused + ". Only along " + allowed + ".";
}

}  // namespace cli
