#pragma once

#include <algorithm>
#include <cstdlib>
#include <launchfit/launchfit.hpp>
#include <vector>

#include "support/device_buffer.hpp"
#include "tests/support/checks.hpp"

using support::device_buffer;

inline bool skipped_for_lack_of_gpu(const std::string& why) {
  if (why.empty()) return false;
  const char* const required = std::getenv("LAUNCHFIT_REQUIRE_GPU");
  if (required != nullptr && std::string(required) == "1") {
    FAIL("LAUNCHFIT_REQUIRE_GPU=1, and there is no GPU: " << why);
  }
  return skipped("no GPU: " + why);
}

#define NEED_GPU() \
  if (skipped_for_lack_of_gpu(support::why_no_gpu())) return

/// A board's memory is also the system's, so a test takes at most half of what is free.
#define NEED_GPU_BYTES(bytes)                                               \
  NEED_GPU();                                                               \
  if (support::free_device_bytes() / 2 < static_cast<std::size_t>(bytes) && \
      skipped("too little GPU memory"))                                     \
  return

#define NEED_HOPPER_CODE(kernel) \
  NEED_GPU();                    \
  if (!lf::try_plan(kernel, lf::cover(1).requires_sm(90)).ok() && skipped("it needs sm_90")) return

template <class T>
bool all_equal(const std::vector<T>& values, T expected) {
  return std::all_of(values.begin(), values.end(), [&](T value) { return value == expected; });
}

/// 64 KB, which needs the opt-in; or all that a block may have, on a GPU with less.
inline int large_shared_bytes() { return std::min(65536, lf::device().shared_bytes_opt_in); }
