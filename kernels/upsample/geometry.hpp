// Checks a resampling's arguments, and works out where its samples lie.
#pragma once

#include <launchfit/kernels/tensor_view.hpp>
#include <launchfit/kernels/upsample_options.hpp>
#include <launchfit/model/status.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

status check_upsample(const tensor_view<const void>& input, const tensor_view<const void>& output,
                      const upsample_options& options);

/// Input samples per output sample.
float sample_ratio(std::int64_t input, std::int64_t output, bool align_corners, scale_factor scale);

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
