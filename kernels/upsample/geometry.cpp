#include "kernels/upsample/geometry.hpp"

#include <cmath>
#include <launchfit/model/text.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

status refuse(std::initializer_list<text_piece> why) {
  return {reason::invalid_argument, "upsample_bilinear: " + text(why)};
}

status check_view(const char* name, const tensor_view<const void>& view) {
  const nchw& size = view.size;
  if (size.n < 0 || size.c < 1 || size.h < 1 || size.w < 1 || size.h > INT32_MAX ||
      size.w > INT32_MAX) {
    return refuse({name, ".size is ", size.n, " x ", size.c, " x ", size.h, " x ", size.w,
                   "; only the batch may be 0, and a side must be under 2^31."});
  }
  return view.data == nullptr && size.n > 0 ? refuse({name, ".data is null."}) : status{};
}

status check_scale(const char* name, scale_factor scale) {
  if (!scale.given || (std::isnormal(scale.value) && scale.value > 0)) return {};
  return refuse({"options.", name, " must be positive, finite and not denormal."});
}

}  // namespace

status check_upsample(const tensor_view<const void>& input, const tensor_view<const void>& output,
                      const upsample_options& options) {
  for (const status& each :
       {check_view("input", input), check_view("output", output),
        check_scale("scale_h", options.scale_h), check_scale("scale_w", options.scale_w)}) {
    if (!each.ok()) return each;
  }
  if (input.size.n == output.size.n && input.size.c == output.size.c) return {};
  return refuse({"output.size must have the input's batch and channels."});
}

float sample_ratio(std::int64_t input, std::int64_t output, bool align_corners,
                   scale_factor scale) {
  if (align_corners) {
    return output > 1 ? static_cast<float>(input - 1) / static_cast<float>(output - 1) : 0;
  }
  if (scale.given) return static_cast<float>(1 / scale.value);
  return static_cast<float>(input) / static_cast<float>(output);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
