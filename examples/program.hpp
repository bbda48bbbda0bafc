// What the small examples' main functions share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "support/device_buffer.hpp"

namespace examples {

inline int count_from(const char* name, const char* argument) {
  constexpr long most = 32768;
  char* end = nullptr;
  const long value = std::strtol(argument, &end, 10);
  if (*end == '\0' && value > 0 && value <= most) return static_cast<int>(value);
  throw std::invalid_argument(std::string(name) + " is \"" + argument + "\", and must be 1 to " +
                              std::to_string(most) + ".");
}

inline void need_gpu() {
  const std::string missing = support::why_no_gpu();
  if (!missing.empty()) throw std::runtime_error("This example needs a GPU: " + missing + ".");
}

/// The exit status is 2 for bad usage, and 1 for any other failure.
template <class Body>
int run_program(Body body) {
  try {
    body();
    return 0;
  } catch (const std::exception& failure) {
    (void)std::fprintf(stderr, "%s\n", failure.what());
    return dynamic_cast<const std::invalid_argument*>(&failure) != nullptr ? 2 : 1;
  }
}

}  // namespace examples
