// CUDA's own cuda.h. Some projects have another of that name, earlier on the include path, so it is
// reached through a folder that only the toolkit has.
#pragma once

#if __has_include(<cooperative_groups/../cuda.h>)
#include <cooperative_groups/../cuda.h>
#else
#include <cuda.h>
#endif
