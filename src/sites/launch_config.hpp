// Reads the cudaLaunchConfig_t that a site gives to cudaLaunchKernelEx.
#pragma once

#include <optional>

#include "src/sites/names.hpp"

namespace cli::sites {

/// The expression that a member is set to. It has no syntax if there may be several, or others that
/// are not seen. Nothing if the member stays 0.
std::optional<term> member_of_config(term pointer, std::string_view member, const names& scope);

}  // namespace cli::sites
