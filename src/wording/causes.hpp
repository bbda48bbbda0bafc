// Why a launch fails or is in doubt, and what to do about it, in words.
#pragma once

#include "src/fit/finding.hpp"

namespace cli::wording {

/// Each is empty, or ends in a full stop.
struct explanation {
  std::string why;  ///< It follows a colon.
  std::string fix;
  std::string under_run;  ///< What `launchfit run` would do, unless the fix says so.
};

explanation of(const cause& why);

/// With the remedy, and with advice that suits whoever reads it.
explanation of(const finding& item);

/// The planner's own three lines: what cannot launch where, why, and the fix.
std::string of(const refused_plan& plan, const char* kernel_name = nullptr);

std::string how_to_compile_for(std::int64_t sm);

}  // namespace cli::wording
