// Judges one kernel of the files, in each of its builds that a GPU may run.
#pragma once

#include "src/fit/finding.hpp"

namespace cli {

/// How the kernel is launched. With neither a block nor a work, it gets the block that launchfit
/// would choose.
struct kernel_question {
  std::optional<launchfit::extents> block;  ///< Lower launch bounds take its place.
  std::int64_t shared_bytes = 0;
  std::optional<launchfit::work> work;
};

/// `item` has the kernel's names.
finding judge_kernel(const launchfit::device_limits& gpu, const inventory& all,
                     const kernel_code& code, const kernel_question& question, finding item);

}  // namespace cli
