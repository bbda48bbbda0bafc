// Compiled with -G.
#include "tests/gpu/heavy_kernel.hpp"

heavy_kernel debug_build_of_heavy_70() { return heavy<70, 1>; }
