// Finds the PTX that a kernel's running code was compiled from. PTX for another architecture took
// other __CUDA_ARCH__ branches, and so is another kernel.
#pragma once

#include "src/code/loader.hpp"
#include "src/code/module.hpp"
#include "src/twins/excerpt.hpp"

namespace cli::twins {

/// The kernel is in one of these modules. If several define it, they must agree.
excerpt find_excerpt(const std::vector<const code_module*>& modules, const std::string& symbol,
                     const loader& gpu);

/// The same, for the fatbin, cubin or PTX that a program gave the driver, or else for its file.
/// The answer is kept on disk.
excerpt find_loaded_excerpt(std::string_view image, const std::string& file,
                            const std::string& symbol, const loader& gpu);

}  // namespace cli::twins
