// The launches that a profiler recorded.
#pragma once

#include <cstdint>
#include <launchfit/model/dims.hpp>
#include <string>
#include <vector>

namespace cli {

/// All launches of one kernel with one block, from one site.
struct traced_launch {
  std::string name;
  std::string launched_by;  ///< The operator that made the first, if the trace says.
  std::string library;      ///< The file that made them, and the line, if `launchfit run` did.
  std::string site;
  launchfit::extents block;
  launchfit::extents grid;        ///< The largest on each axis.
  std::int64_t shared_bytes = 0;  ///< The most, static and dynamic together.
  int registers = 0;
  int recorded_sm = 0;  ///< The GPU that it ran on, or 0 if the trace does not say.
  std::int64_t count = 0;
};

/// Streams our own JSON, PyTorch's, or Nsight Compute's CSV. Throws std::runtime_error with the
/// cause.
std::vector<traced_launch> read_trace(const std::string& path);

}  // namespace cli
