// The element types on the host.
#pragma once

#include <cuda_fp16.h>

#include <cmath>
#include <launchfit/kernels/element_types.hpp>
#include <vector>

#include "tests/gpu/harness.hpp"

#if LAUNCHFIT_HAS_BFLOAT16
#include <cuda_bf16.h>
#define ELEMENT_TYPES float, double, __half, __nv_bfloat16
#else
#define ELEMENT_TYPES float, double, __half
#endif

using lf::detail::real_of;

template <class T>
double to_double(T value) {
  return static_cast<real_of<T>>(value);
}

template <class T>
T from_double(double value) {
  return static_cast<T>(static_cast<real_of<T>>(value));
}

template <class T>
std::vector<T> stored_as(const std::vector<double>& values) {
  std::vector<T> stored(values.size());
  std::transform(values.begin(), values.end(), stored.begin(), from_double<T>);
  return stored;
}

template <class T>
std::vector<double> as_doubles(const std::vector<T>& stored) {
  std::vector<double> values(stored.size());
  std::transform(stored.begin(), stored.end(), values.begin(), to_double<T>);
  return values;
}

/// The relative error of one rounding to T.
template <class T>
double rounding_of() {
  if (std::is_same<T, __half>::value) return std::ldexp(1.0, -11);
  return std::ldexp(1.0, sizeof(T) == 2 ? -8 : sizeof(T) == 4 ? -24 : -53);
}
