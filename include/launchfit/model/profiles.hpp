// The built-in profiles: the limits of GPUs that need not be at hand.
#pragma once

#include <launchfit/model/device_limits.hpp>
#include <string>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE

/// One of the built-in profiles.
struct profile_entry {
  const char* id;  ///< The name to pass to `profile()`, such as "px2-igpu".
  device_limits limits;
  const char* evidence;  ///< Where the figures come from.
};

LAUNCHFIT_BEGIN_FORM

/// Every built-in profile.
const std::vector<profile_entry>& profiles();

/// The limits of a built-in profile. Case, spaces, hyphens and underscores do not matter.
LAUNCHFIT_NODISCARD result<device_limits> try_profile(const std::string& name);

#if LAUNCHFIT_HAS_EXCEPTIONS
/// As try_profile(), but it throws an `error`.
inline device_limits profile(const std::string& name) { return try_profile(name).value_or_throw(); }
#endif

LAUNCHFIT_END_FORM
LAUNCHFIT_END_NAMESPACE
