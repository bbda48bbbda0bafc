// One element of the target per call, with 64-bit arithmetic throughout: the plain path for what
// the tiled kernels' 32-bit offsets cannot reach, and the copy for unchanged sizes.
#pragma once

#include <cstdint>

#include "kernels/common/elements.hpp"
#include "kernels/upsample/sampling.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Plane `n * channels + c` of a tensor.
template <class T>
struct plane {
  __device__ plane(const tensor_view<T>& tensor, std::int64_t index)
      : data(tensor.data + index / tensor.size.c * tensor.stride.n +
             index % tensor.size.c * tensor.stride.c),
        row_stride(tensor.stride.h),
        column_stride(tensor.stride.w) {}

  __device__ T& operator()(std::int64_t y, std::int64_t x) const {
    return data[y * row_stride + x * column_stride];
  }

  T* data;
  std::int64_t row_stride;
  std::int64_t column_stride;
};

/// Blending with weights of 1 and 0 would turn an infinity's neighbours into NaN.
template <class T>
struct copy_element {
  resampling<T> job;

  __device__ void operator()(std::int64_t x, std::int64_t y, std::int64_t index) const {
    plane<T>(job.target, index)(y, x) = plane<const T>(job.source, index)(y, x);
  }
};

template <class T>
struct forward_element {
  resampling<T> job;

  __device__ void operator()(std::int64_t x, std::int64_t y, std::int64_t index) const {
    const plane<const T> input(job.source, index);
    const taps<real_of<T>> across = job.columns.taps_of(static_cast<int>(x));
    const taps<real_of<T>> down = job.rows.taps_of(static_cast<int>(y));
    const auto blend = [&](int row) {
      return fma(across.weight, widen(input(row, across.high)),
                 (1 - across.weight) * widen(input(row, across.low)));
    };
    round_to(plane<T>(job.target, index)(y, x),
             fma(down.weight, blend(down.high), (1 - down.weight) * blend(down.low)));
  }
};

template <class T>
struct backward_element {
  resampling<T> job;

  /// Adds up `term(output)`, by weight, over the outputs that read `input`.
  template <class Term>
  __device__ static real_of<T> gather(const axis_map<real_of<T>>& axis, int input, Term term) {
    real_of<T> total = 0;
    const int end = axis.first_output(input + 1);
    for (int output = axis.first_output(input - 1); output < end; ++output) {
      const taps<real_of<T>> at = axis.taps_of(output);
      const real_of<T> weight =
          (at.low == input ? 1 - at.weight : 0) + (at.high == input ? at.weight : 0);
      total += weight * term(output);
    }
    return total;
  }

  __device__ void operator()(std::int64_t x, std::int64_t y, std::int64_t index) const {
    const plane<const T> upstream(job.source, index);
    const auto sum_of_row = [&](int row) {
      return gather(job.columns, static_cast<int>(x),
                    [&](int column) { return widen(upstream(row, column)); });
    };
    round_to(plane<T>(job.target, index)(y, x), gather(job.rows, static_cast<int>(y), sum_of_row));
  }
};

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
