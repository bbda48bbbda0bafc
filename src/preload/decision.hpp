// What becomes of a launch that is not already known to fit.
#pragma once

#include "src/preload/driver.hpp"

namespace preload {

enum class destination {
  stream,  ///< Which may be capturing.
  graph,
};

struct launch {
  handle function;
  launchfit::dims grid;
  launchfit::dims block;
  unsigned shared_bytes;
  bool stays_whole;  ///< Its blocks are cooperative, or in clusters.
  destination to = destination::stream;
  handle stream = nullptr;
};

struct decision {
  launchfit::dims grid;
  launchfit::dims block;
  unsigned shared_bytes;
  cuda_result refusal = success;  ///< The error that the emulated board would give.
  bool is_explained = false;      ///< It does not fit, and the user has been told why.
};

inline decision as_it_is(const launch& asked) {
  return {asked.grid, asked.block, asked.shared_bytes};
}

/// If anything goes wrong, the launch stays as it is. `was_rejected` says that the driver has
/// already turned it down.
decision decide(const launch& asked, bool was_rejected) noexcept;

}  // namespace preload
