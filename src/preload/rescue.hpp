// For a launch that is not already known to fit: gathers what the decision needs, and carries it
// out.
#pragma once

#include "src/preload/launch.hpp"

namespace preload {

struct reviewed_launch {
  launch to_submit;
  bool is_changed = false;
  bool is_explained = false;           ///< It does not fit, and the user has been told why.
  cuda_result refusal = CUDA_SUCCESS;  ///< The error that the emulated board would give.
};

/// If anything goes wrong, the launch stays as it is. `was_rejected` says that the driver has
/// already turned it down.
reviewed_launch review(const launch& asked, bool was_rejected) noexcept;

}  // namespace preload
