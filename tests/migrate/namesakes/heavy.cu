// light.cu has a kernel with the same symbol.
#include "support/register_heavy.hpp"

// NOLINTNEXTLINE(misc-use-anonymous-namespace)
static __global__ void step(unsigned* out, int rounds) {
  out[threadIdx.x] = support::mix<90>(threadIdx.x, rounds);
}

void run_heavy(unsigned* out) { step<<<1, 64>>>(out, 3); }
