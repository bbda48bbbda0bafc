// What a pair of tensors' sizes, strides and alignment allow.
#pragma once

#include <cstdint>
#include <cstdlib>

#include "kernels/common/elements.hpp"
#include "kernels/upsample/sampling.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// The stride of an axis of one element is never used, and PyTorch leaves any value there. Giving
/// it a harmless one spares every test below a special case.
template <class T>
tensor_view<T> with_canonical_strides(tensor_view<T> tensor) {
  const nchw& size = tensor.size;
  nchw& stride = tensor.stride;
  if (size.n == 1) stride.n = 0;
  if (size.c == 1) stride.c = 0;
  if (size.h == 1) stride.h = 0;
  if (size.w == 1) stride.w = stride.c == 1 ? size.c : 1;
  return tensor;
}

/// The channels that lie within a pixel: all of them, or 1 if planar. Where the two layouts differ,
/// the larger tensor's accesses are the ones to keep together.
template <class T>
std::int64_t inner_channels(const resampling<T>& job) {
  const bool source_is_larger = job.source.size.count() > job.target.size.count();
  const nchw& stride = source_is_larger ? job.source.stride : job.target.stride;
  return std::abs(stride.c) < std::abs(stride.w) ? job.target.size.c : 1;
}

/// Whether the tiled kernels can count everything within a plane, and their warps, with an int,
/// and step a float through every coordinate.
template <class T>
bool is_within_tiled_range(const tensor_view<T>& tensor, std::int64_t channels) {
  const nchw& size = tensor.size;
  const std::int64_t row_span =
      (size.w - 1) * std::abs(tensor.stride.w) + (channels - 1) * std::abs(tensor.stride.c);
  return size.h <= (1 << 22) && size.w <= (1 << 22) && row_span <= (1 << 30) &&
         std::abs(tensor.stride.h) <= static_cast<std::int64_t>(INT32_MAX / sizeof(T)) &&
         size.n * size.c * size.w <= (1 << 30) && size.count() <= (std::int64_t{1} << 35);
}

template <class T>
bool can_be_tiled(const resampling<T>& job) {
  const std::int64_t channels = inner_channels(job);
  return is_within_tiled_range(job.source, channels) && is_within_tiled_range(job.target, channels);
}

/// Whether each row of each image starts on a 16-byte boundary.
template <class T>
bool rows_are_aligned(const tensor_view<T>& tensor) {
  return reinterpret_cast<std::uintptr_t>(tensor.data) % 16 == 0 &&
         tensor.stride.n % pack_width<T> == 0 && tensor.stride.h % pack_width<T> == 0;
}

/// Whether every pixel's channels are whole, aligned packs, in both tensors.
template <class T>
bool pixels_are_packs(const resampling<T>& job) {
  const auto packed = [](const tensor_view<const T>& tensor) {
    return rows_are_aligned(tensor) && tensor.stride.c == 1 && tensor.stride.w % pack_width<T> == 0;
  };
  return inner_channels(job) % pack_width<T> == 0 && packed(job.source) && packed(job.target);
}

/// Whether the target's rows are whole, aligned packs.
template <class T>
bool target_rows_are_packs(const resampling<T>& job) {
  const std::int64_t channels = inner_channels(job);
  const tensor_view<T>& target = job.target;
  const bool channels_allow =
      channels == 1 ? target.stride.c % pack_width<T> == 0 : target.stride.c == 1;
  return channels_allow && target.stride.w == channels && rows_are_aligned(target) &&
         target.size.w * channels % pack_width<T> == 0;
}

/// Whether two tensors of one size are each a single run of memory, in the same order.
template <class T>
bool are_dense_alike(const resampling<T>& job) {
  const auto same = [](const nchw& a, const nchw& b) {
    return a.n == b.n && a.c == b.c && a.h == b.h && a.w == b.w;
  };
  const tensor_view<T>& target = job.target;
  return same(job.source.stride, target.stride) &&
         (same(target.stride, with_canonical_strides(planar(target.data, target.size)).stride) ||
          same(target.stride,
               with_canonical_strides(channels_last(target.data, target.size)).stride));
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
