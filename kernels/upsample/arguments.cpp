#include "kernels/upsample/arguments.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <launchfit/model/arithmetic.hpp>
#include <launchfit/model/text.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

// Each of these returns what is wrong, or nothing.

std::string to_text(const nchw& values) {
  return text({"{", values.n, ", ", values.c, ", ", values.h, ", ", values.w, "}"});
}

std::string size_problem(const char* name, const nchw& size) {
  if (size.n < 0 || size.c < 1 || size.h < 1 || size.w < 1) {
    return text(
        {name, " is ", to_text(size), "; the batch may be 0, and the rest must be positive"});
  }
  const std::int64_t elements =
      saturating_multiply(saturating_multiply(size.n, size.c), saturating_multiply(size.h, size.w));
  if (size.h > max_side || size.w > max_side || elements > (std::int64_t{1} << 48)) {
    return text({name, " is ", to_text(size), "; a side may be 2^30, and the whole 2^48 elements"});
  }
  return {};
}

/// The axes that have more than one element, as (distance, count), nearest first.
std::array<std::pair<std::int64_t, std::int64_t>, 4> axes_of(const tensor_argument& tensor) {
  const auto axis = [](std::int64_t stride, std::int64_t count) {
    const std::int64_t distance = stride == INT64_MIN ? INT64_MAX : std::abs(stride);
    return std::make_pair(count > 1 ? distance : INT64_MAX, count);
  };
  std::array<std::pair<std::int64_t, std::int64_t>, 4> axes{
      {axis(tensor.stride.n, tensor.size.n), axis(tensor.stride.c, tensor.size.c),
       axis(tensor.stride.h, tensor.size.h), axis(tensor.stride.w, tensor.size.w)}};
  std::sort(axes.begin(), axes.end());
  return axes;
}

std::string tensor_problem(const tensor_argument& tensor, bool written) {
  const std::string size = size_problem(".size", tensor.size);
  if (!size.empty()) return tensor.name + size;
  if (tensor.size.n == 0) return {};
  if (tensor.data == nullptr) return text({tensor.name, ".data is null"});
  if (reinterpret_cast<std::uintptr_t>(tensor.data) % tensor.element_bytes != 0) {
    return text(
        {tensor.name, ".data is not aligned to its ", tensor.element_bytes, "-byte elements"});
  }

  std::int64_t span = 0;
  for (const auto& axis : axes_of(tensor)) {
    if (written && axis.first <= span) {
      return text({tensor.name, ".stride is ", to_text(tensor.stride), ", so its axes overlap"});
    }
    span = saturating_add(span, saturating_multiply(axis.first, axis.second - 1));
  }
  if (span > (std::int64_t{1} << 56)) {
    return text(
        {tensor.name, ".stride is ", to_text(tensor.stride), ", which spans more than any memory"});
  }
  return {};
}

/// Coordinates may be floats, so the scale and its reciprocal must both be normal as floats.
std::string scale_problem(const char* name, scale_factor scale) {
  if (!scale.given || (scale.value >= FLT_MIN && scale.value <= 1 / FLT_MIN)) return {};
  char value[32];
  (void)std::snprintf(value, sizeof value, "%g", scale.value);
  return text({name, " is ", value, ", and must be positive, finite and not denormal"});
}

std::string pairing_problem(const tensor_argument& source, const tensor_argument& target) {
  if (source.size.n != target.size.n || source.size.c != target.size.c) {
    return text({target.name, ".size is ", to_text(target.size), " and ", source.name, ".size is ",
                 to_text(source.size), "; their batch and channels must agree"});
  }
  if (source.size.n > 0 && source.data == target.data) {
    return text({target.name, ".data is ", source.name, ".data; resampling cannot work in place"});
  }
  return {};
}

status first_problem(const char* function, std::initializer_list<std::string> problems) {
  for (const std::string& problem : problems) {
    if (!problem.empty()) return {reason::invalid_argument, text({function, ": ", problem, "."})};
  }
  return {};
}

}  // namespace

status check_resampling(const char* function, const tensor_argument& source,
                        const tensor_argument& target, const upsample_options& options) {
  return first_problem(
      function, {tensor_problem(source, false), tensor_problem(target, true),
                 pairing_problem(source, target), scale_problem("options.scale_h", options.scale_h),
                 scale_problem("options.scale_w", options.scale_w)});
}

}  // namespace detail

result<nchw> scaled_size(const nchw& input, double scale_h, double scale_w) {
  status valid = detail::first_problem("scaled_size", {detail::size_problem("input", input),
                                                       detail::scale_problem("scale_h", scale_h),
                                                       detail::scale_problem("scale_w", scale_w)});
  if (!valid.ok()) return valid;

  const auto scaled = [](std::int64_t side, double scale) {
    return static_cast<std::int64_t>(std::fmin(static_cast<double>(side) * scale, 1e18));
  };
  const nchw output{input.n, input.c, scaled(input.h, scale_h), scaled(input.w, scale_w)};
  valid = detail::first_problem("scaled_size",
                                {detail::size_problem("input times scale_h and scale_w", output)});
  if (!valid.ok()) return valid;
  return output;
}

LAUNCHFIT_END_NAMESPACE
