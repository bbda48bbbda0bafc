#pragma once

#include "src/preload/cuda.hpp"

namespace preload {

enum class destination {
  stream,  ///< Which may be capturing.
  graph,
};

/// What a launch or a kernel node tells the driver to run.
struct launch {
  handle function;
  launchfit::dims grid;
  launchfit::dims block;
  unsigned shared_bytes;
  bool stays_whole;  ///< Its blocks are cooperative, or in clusters.
  destination to = destination::stream;
  handle stream = nullptr;
};

}  // namespace preload
