// A batch of images in GPU memory, in any layout.
#pragma once

#include <cstdint>
#include <launchfit/model/config.hpp>
#include <type_traits>

LAUNCHFIT_BEGIN_NAMESPACE

/// Sizes, or strides in elements: batch, channel, height, width, whatever the order in memory.
struct nchw {
  std::int64_t n;
  std::int64_t c;
  std::int64_t h;
  std::int64_t w;

  constexpr std::int64_t count() const { return n * c * h * w; }
};

/// A pointer with sizes and strides. It owns nothing. planar() and channels_last() make dense ones.
template <class T>
struct tensor_view {
  T* data;
  nchw size;
  nchw stride;

  template <class Const, std::enable_if_t<std::is_same<Const, const T>::value, int> = 0>
  operator tensor_view<Const>() const {
    return {data, size, stride};
  }
};

namespace detail {

/// Sizes are validated by the call that takes the view, so here they must only not overflow.
constexpr std::int64_t wrapping_product(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

}  // namespace detail

/// Dense planes: width varies fastest, then height, channel and batch.
template <class T>
constexpr tensor_view<T> planar(T* data, nchw size) {
  const std::int64_t plane = detail::wrapping_product(size.h, size.w);
  return {data, size, {detail::wrapping_product(size.c, plane), plane, size.w, 1}};
}

/// Dense pixels: channel varies fastest, then width, height and batch.
template <class T>
constexpr tensor_view<T> channels_last(T* data, nchw size) {
  const std::int64_t row = detail::wrapping_product(size.w, size.c);
  return {data, size, {detail::wrapping_product(size.h, row), 1, row, size.c}};
}

LAUNCHFIT_END_NAMESPACE
