// The input and output of a row, or of a part of one. The output may be the input.
#pragma once

#include "kernels/common/run_parts.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Loads past its end give minus infinity, which a softmax ignores, and stores there do nothing.
/// No load takes a branch, so that a thread has all of them in flight at once.
template <class T>
class softmax_run {
 public:
  static constexpr int width = pack_width<T>;

  __device__ softmax_run(const T* input, T* output, int count)
      : parts_(input, count), input_(input), output_(output) {}

  __device__ int chunks() const { return parts_.chunks; }

  __device__ uint4 load(int chunk) const {
    uint4 bits = minus_infinities();
    if (chunk < parts_.chunks) bits = reinterpret_cast<const uint4*>(input_ + parts_.head)[chunk];
    return bits;
  }

  __device__ real_of<T> load_loose(int i) const {
    return i < parts_.loose ? widen(input_[parts_.place_of_loose(i)]) : -INFINITY;
  }

  __device__ void store(int chunk, uint4 bits) const {
    if (chunk >= parts_.chunks) return;
    if (is_aligned(output_ + parts_.head)) {
      reinterpret_cast<uint4*>(output_ + parts_.head)[chunk] = bits;
      return;
    }
    T elements[width];
    memcpy(static_cast<void*>(elements), &bits, sizeof bits);
#pragma unroll
    for (int i = 0; i < width; ++i) output_[parts_.place_of_chunk(chunk) + i] = elements[i];
  }

  __device__ void store_loose(int i, real_of<T> value) const {
    if (i < parts_.loose) round_to(output_[parts_.place_of_loose(i)], value);
  }

 private:
  __device__ static uint4 minus_infinities() {
    constexpr unsigned high = std::is_same<T, __half>::value ? 0xFC00FC00
                              : sizeof(T) == 2               ? 0xFF80FF80
                              : sizeof(T) == 4               ? 0xFF800000
                                                             : 0xFFF00000;
    constexpr unsigned low = sizeof(T) == 8 ? 0 : high;
    return {low, high, low, high};
  }

  run_parts<T> parts_;
  const T* input_;
  T* output_;
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
