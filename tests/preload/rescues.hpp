#pragma once

#include "tests/run/harness.hpp"

/// For driver_user. Alone it fails.
constexpr const char* one_launch = "load \"$code/kernels.cubin\" kernel scale launch 1024 1";

inline void check_split(const outcome& result,
                        const std::string& launch = "cuLaunchKernel scale: 4096 x 1") {
  INFO(result.err);
  CHECK_THAT(result.out, contains(launch + " threads, in blocks of") && !contains("error"));
  // A rejected launch would have ended a graph capture.
  CHECK_THAT(result.out, !contains("rejected"));
}
