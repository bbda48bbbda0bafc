// The kernels in PTX, which has no registers until something compiles it.
#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "src/code/inventory.hpp"
#include "src/code/toolkit.hpp"

namespace cli {

// These throw std::runtime_error with the cause.

/// A module for each .target in the text. They are views of it.
std::vector<code_module> ptx_modules_in(std::string_view text);

/// Lists the kernels of one module.
void list_ptx(std::string_view ptx, architecture target, inventory& found);

/// Lists those of a file, and has ptxas stand in for the driver of each of those GPUs.
void read_ptx(std::string_view text, const std::set<int>& gpu_sms, const toolkit& tools,
              inventory& found);

}  // namespace cli
