// The element types that the tests run over, and vectors of them.
#pragma once

#include <cuda_fp16.h>

#include <cmath>
#include <launchfit/kernels/element_types.hpp>
#include <launchfit/kernels/tensor_view.hpp>
#include <random>
#include <vector>

#include "support/elements.hpp"
#include "tests/gpu/harness.hpp"

#if LAUNCHFIT_HAS_BFLOAT16
#include <cuda_bf16.h>
#define ELEMENT_TYPES float, double, __half, __nv_bfloat16
#else
#define ELEMENT_TYPES float, double, __half
#endif

using lf::real_of;
using support::rounding_of;
using support::to_double;

inline std::size_t count(const lf::nchw& size) { return static_cast<std::size_t>(size.count()); }

template <class T>
T from_double(double value) {
  return static_cast<T>(static_cast<real_of<T>>(value));
}

/// Seeded multiples of 1/128 in [-1, 1), which every element type holds exactly.
inline std::vector<double> exact_values(std::size_t count) {
  std::vector<double> values(count);
  std::minstd_rand random(1);
  for (double& value : values) value = static_cast<double>(random() % 256) / 128 - 1;
  return values;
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
