#pragma once

#include "kernels/common/warps.hpp"

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// It remembers where it is, and is read when it is multiplied.
struct double_fragment {
  const double* corner;
  int line_step;
  int k_step;

  static double_fragment load(const double* corner, int line_step, int k_step) {
    return {corner, line_step, k_step};
  }

  double at(int line, int k) const { return corner[line * line_step + k * k_step]; }
};

inline void multiply_doubles(double (&sums)[4], double_fragment upper, double_fragment lower,
                             double_fragment right) {
  for (int i = 0; i < 4; ++i) {
    for (int k = 0; k < 4; ++k)
      sums[i] += (i < 2 ? upper : lower).at(lane() / 4, k) * right.at(lane() % 4 * 2 + i % 2, k);
  }
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
