#pragma once

#include <string>

namespace bench {

struct settings {
  std::string out;         ///< The result file, if any.
  std::string emulate;     ///< A profile's name, or empty.
  std::string commit;      ///< Of the source, to record.
  std::string sweep_file;  ///< Where to keep every shape that the policy suite times, as CSV.
  bool is_long = false;
  bool is_tuned = false;  ///< Whether launches go through a tuning file, to show what that costs.

  /// The timings of which a case takes the median.
  int rounds() const { return is_long ? 31 : 9; }
};

}  // namespace bench
