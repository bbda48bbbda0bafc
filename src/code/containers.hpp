// Finds the GPU code in executables, libraries, objects, fatbins and cubins.
#pragma once

#include "src/code/module.hpp"

namespace cli {

// These throw std::runtime_error with the cause if the container itself is truncated or damaged.
// A damaged module within it is returned as that.

/// The modules are views of `bytes`.
std::vector<code_module> modules_in(std::string_view bytes);

/// The same for what a program may give the driver, which can also be PTX.
std::vector<code_module> modules_of_image(std::string_view image);

/// The modules keep the file mapped.
std::vector<code_module> modules_in(const std::shared_ptr<const mapped_file>& file);

}  // namespace cli
