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

/// Whether each row, with `channels` within a pixel, is a single run of memory.
template <class T>
bool rows_are_runs(const tensor_view<T>& tensor, std::int64_t channels) {
  return tensor.stride.w == channels && (channels == 1 || tensor.stride.c == 1);
}

/// Whether those runs are whole, aligned packs.
template <class T>
bool rows_are_packs(const tensor_view<T>& tensor, std::int64_t channels) {
  return rows_are_runs(tensor, channels) && rows_are_aligned(tensor) &&
         (channels > 1 || tensor.stride.c % pack_width<T> == 0) &&
         tensor.size.w * channels % pack_width<T> == 0;
}

/// The whole factor by which planar rows grow, if they do and the input's lie in whole, aligned
/// runs of `outputs` over that factor. Otherwise 0.
template <class Real, class T>
int whole_scale_of(const axis_map<Real>& columns, const tensor_view<T>& input, int outputs) {
  const int scale = columns.outputs / columns.inputs;
  if (!is_power_of_two(scale) || scale > outputs || scale * columns.inputs != columns.outputs ||
      columns.centre == 0 || columns.ratio * static_cast<Real>(scale) != 1) {
    return 0;
  }
  const auto starts =
      static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(input.data) / sizeof(T));
  const nchw& stride = input.stride;
  const bool in_runs =
      (starts | stride.n | stride.c | stride.h | input.size.w) % (outputs / scale) == 0;
  return stride.w == 1 && in_runs ? scale : 0;
}

/// Whether the tensor is a single run of memory, laid out as `dense` would lay it out.
template <class T>
bool is_dense(const tensor_view<T>& tensor, tensor_view<T> (*dense)(T*, nchw)) {
  const nchw& a = tensor.stride;
  const nchw b = with_canonical_strides(dense(tensor.data, tensor.size)).stride;
  return a.n == b.n && a.c == b.c && a.h == b.h && a.w == b.w;
}

template <class T>
bool are_dense_planes(const resampling<T>& job) {
  return is_dense(job.source, planar<const T>) && is_dense(job.target, planar<T>);
}

/// Whether both tensors are a single run of memory, in the same order.
template <class T>
bool are_dense_alike(const resampling<T>& job) {
  return are_dense_planes(job) ||
         (is_dense(job.source, channels_last<const T>) && is_dense(job.target, channels_last<T>));
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
