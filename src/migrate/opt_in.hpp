// Opts a kernel in to more dynamic shared memory, with CUDA's own call before its launch.
#pragma once

#include "src/fit/site_kernels.hpp"
#include "src/migrate/edits.hpp"

namespace cli::migrate {

/// `bytes` is the most that the site asks for. Throws cannot_rewrite.
std::vector<edit> opt_in_before(const sites::site& at, std::int64_t bytes, site_kernels& kernels);

}  // namespace cli::migrate
