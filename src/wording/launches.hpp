// What `run` did with a launch, in words.
#pragma once

#include "src/protocol/messages.hpp"

namespace cli::wording {

/// One line or several.
std::string of(const protocol::kernel_report& report);

}  // namespace cli::wording
