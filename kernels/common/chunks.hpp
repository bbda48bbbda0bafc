// Reads a few neighbouring elements as their bits, at a tensor's edge or at any alignment.
#pragma once

#include "kernels/common/elements.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// `left`, or `most` if that is less.
__device__ inline int at_most(int most, std::int64_t left) {
  return left < most ? static_cast<int>(left) : most;
}

__host__ __device__ inline bool is_aligned(const void* address) {
  return reinterpret_cast<std::uintptr_t>(address) % 16 == 0;
}

/// The elements between the start of its aligned 16 bytes and this one. The forward resampling
/// kernels spell it out, since through this function nvcc makes them 2 to 5% slower on few SMs.
template <class T>
__device__ int offset_in_chunk(const T* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) / sizeof(T) % pack_width<T>);
}

/// The first `count` of `Width` elements that lie `step` apart, one at a time, with zeros for the
/// rest.
template <int Width, load_kind How = load_kind::input, class T>
__device__ bits_of<sizeof(T) * Width> load_elements(const T* from, int count,
                                                    std::int64_t step = 1) {
  bits_of<sizeof(T)> elements[Width];
#pragma unroll
  for (int i = 0; i < Width; ++i) {
    elements[i] = {};
    if (i < count)
      elements[i] = load_bits<How>(reinterpret_cast<const bits_of<sizeof(T)>*>(from + i * step));
  }
  bits_of<sizeof(T) * Width> bits;
  memcpy(&bits, elements, sizeof bits);
  return bits;
}

template <int Width, load_kind How = load_kind::input, class T>
__device__ bits_of<sizeof(T) * Width> load_chunk(const T* from, bool aligned) {
  return aligned ? load_bits<How>(reinterpret_cast<const bits_of<sizeof(T) * Width>*>(from))
                 : load_elements<Width, How>(from, Width);
}

/// The first `count` of `Width` elements, in one access if that is all of them and they are
/// aligned.
template <int Width, class T>
__device__ bits_of<sizeof(T) * Width> load_leading(const T* from, int count, bool aligned) {
  return count >= Width && aligned ? load_chunk<Width>(from, true)
                                   : load_elements<Width>(from, count);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
