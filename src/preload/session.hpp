// The line to the helper of the `launchfit run` that started this process, or its ancestor.
#pragma once

#include "src/protocol/messages.hpp"

namespace preload {

namespace protocol = cli::protocol;

/// Null if there is none, and then this library only passes calls on.
protocol::shared_page* page();

/// Throws std::runtime_error if the helper has ended.
protocol::message ask(const std::vector<std::string_view>& question);

void count_launch();

/// Whether the environment has ever been seen to make the driver compile PTX. The driver reads it
/// only once, and the program may have changed it since.
bool environment_forces_ptx();

}  // namespace preload
