// What `run` did with a launch, in words.
#pragma once

#include "src/protocol/messages.hpp"

namespace cli::wording {

/// One line or several. `file` holds the kernel, and may be empty.
std::string of(const protocol::launch_report& report, const std::string& symbol,
               const std::string& file, const split_verdict& proof);

}  // namespace cli::wording
