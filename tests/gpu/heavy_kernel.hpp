#pragma once

#include <launchfit/launchfit.hpp>

#include "support/register_heavy.hpp"

/// `Build` tells apart the copies that files compile with unlike flags.
template <int Width, int Build = 0>
__global__ void heavy(unsigned* out, int n, int rounds) {
  const auto i = launchfit::thread_index();
  if (i < n) out[i] = support::mix<Width>(static_cast<unsigned>(i), rounds);
}

using heavy_kernel = void (*)(unsigned*, int, int);
