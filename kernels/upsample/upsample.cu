#include <launchfit/kernels/upsample.hpp>
#include <launchfit/launchfit.hpp>

#include "kernels/upsample/geometry.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The two input samples on either side of an output sample, and the second one's weight.
struct taps {
  std::int64_t low;
  std::int64_t high;
  float weight;
};

__device__ taps taps_of(std::int64_t index, float ratio, bool align_corners, std::int64_t length) {
  const auto at = static_cast<float>(index);
  const float x = align_corners ? ratio * at : fmaxf(0, fmaf(ratio, at + 0.5F, -0.5F));
  const std::int64_t low = min(static_cast<std::int64_t>(x), length - 1);
  return {low, min(low + 1, length - 1), low + 1 < length ? x - static_cast<float>(low) : 0};
}

__global__ void upsample_pixels(tensor_view<const float> in, tensor_view<float> out, float ratio_h,
                                float ratio_w, bool align_corners) {
  const std::int64_t x = thread_index(axis::x);
  const std::int64_t y = thread_index(axis::y);
  if (x >= out.size.w || y >= out.size.h) return;
  const taps columns = taps_of(x, ratio_w, align_corners, in.size.w);
  const taps rows = taps_of(y, ratio_h, align_corners, in.size.h);

  for (std::int64_t n = 0; n < out.size.n; ++n) {
    for (std::int64_t c = 0; c < out.size.c; ++c) {
      const auto blend_row = [&](std::int64_t row) {
        const float* const line = in.data + n * in.stride.n + c * in.stride.c + row * in.stride.h;
        return (1 - columns.weight) * line[columns.low * in.stride.w] +
               columns.weight * line[columns.high * in.stride.w];
      };
      out.data[n * out.stride.n + c * out.stride.c + y * out.stride.h + x * out.stride.w] =
          (1 - rows.weight) * blend_row(rows.low) + rows.weight * blend_row(rows.high);
    }
  }
}

work pixels_of(const nchw& size) { return cover(size.w, size.h).wide_index(); }

}  // namespace

template <class T>
status upsample_library<T>::forward(const input_view& input, const tensor_view<T>& output,
                                    const upsample_options& options, cudaStream_t stream) {
  status valid = check_upsample({input.data, input.size, input.stride},
                                {output.data, output.size, output.stride}, options);
  if (!valid.ok() || output.size.n == 0) return valid;
  const bool align = options.align_corners;
  const bool copies = input.size.h == output.size.h && input.size.w == output.size.w;
  const float ratio_h =
      copies ? 1 : sample_ratio(input.size.h, output.size.h, align, options.scale_h);
  const float ratio_w =
      copies ? 1 : sample_ratio(input.size.w, output.size.w, align, options.scale_w);
  return try_launch(upsample_pixels, pixels_of(output.size), stream, input, output, ratio_h,
                    ratio_w, align);
}

template <class T>
kernel_variant<const void*> upsample_library<T>::forward_variant(const input_view& /*input*/,
                                                                 const tensor_view<T>& output) {
  return {kernel_handle(upsample_pixels).address(), pixels_of(output.size)};
}

template struct upsample_library<float>;

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
