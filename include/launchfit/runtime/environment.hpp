// The LAUNCHFIT_* environment variables, read once, at the first call.
#pragma once

#include <cstdlib>
#include <cstring>
#include <launchfit/runtime/config.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

struct settings {
  std::string emulate;  ///< A profile's name, or empty.
  bool log;
  bool check;
  bool learn;
  std::string tuning_file;  ///< A path, or empty.
};

/// Unset, empty and "0" all read as empty.
LAUNCHFIT_COLD inline std::string read_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr || std::strcmp(value, "0") == 0 ? "" : value;
}

LAUNCHFIT_COLD inline const settings& environment() {
  // Never destroyed, so that static destructors may still launch.
  static const auto* const values = new settings{
      read_variable("LAUNCHFIT_EMULATE"), !read_variable("LAUNCHFIT_LOG").empty(),
      !read_variable("LAUNCHFIT_CHECK").empty(), !read_variable("LAUNCHFIT_LEARN").empty(),
      read_variable("LAUNCHFIT_TUNING_FILE")};
  return *values;
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
