#pragma once

#include <cuda.h>

#include "tests/gpu/harness.hpp"

/// Calls a function of the driver, which the tests must be able to start without.
#define DRIVER(name, ...) \
  REQUIRE(lf::detail::driver_function<decltype(name)>(#name, 12050)(__VA_ARGS__) == CUDA_SUCCESS)
