#pragma once

#include "src/splitting/program.hpp"
#include "src/splitting/ptx_syntax.hpp"

namespace cli::splitting {

/// That kernel of the module, with all that it calls. Throws not_splittable.
program read_ptx_kernel(const ptx_module& module, const std::string& symbol);

}  // namespace cli::splitting
