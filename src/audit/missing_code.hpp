#pragma once

#include "src/code/inventory.hpp"

namespace cli::audit {

/// A note for each file that has no machine code for that architecture.
std::vector<std::string> notes_on_missing_code(int sm, const inventory& code);

}  // namespace cli::audit
