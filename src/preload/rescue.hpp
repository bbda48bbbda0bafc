// Submits a launch that is not known to fit, by its remedy if it needs one. Whatever goes wrong,
// the driver gets the launch as it was asked for, and the program gets the driver's answer.
#pragma once

#include "src/preload/launch.hpp"

namespace preload {

/// A launch is judged before the driver sees it, since one that is rejected also ends a graph
/// capture.
cuda_result submit_with_care(const launch& asked, submitter to_driver) noexcept;

/// Rescues a launch that the driver has rejected with `error`, or explains it.
cuda_result after_rejection(const launch& asked, cuda_result error, submitter to_driver) noexcept;

}  // namespace preload
