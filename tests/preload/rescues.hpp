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

inline outcome run_user(const std::string& steps, const std::string& options = "") {
  return shell()("launchfit run " + options + " -- driver_user " + steps);
}

inline std::string loading(const std::string& file) { return "load \"$code/" + file + "\" "; }

inline void check_not_split(const outcome& result, const std::string& why) {
  CHECK(result.code == 0);
  CHECK(result.out == "rejected\nerror 701\n");
  CHECK_THAT(result.err, contains(why));
}
