// The PTX with which a twin starts. remedy/renumbering.hpp has its arithmetic.
#pragma once

#include <map>

#include "src/remedy/twin_verdict.hpp"

namespace cli::twins {

/// The parameter that holds a twin_argument.
constexpr const char* launch_parameter = "launchfit_launch";

/// The special registers that such a twin computes, and the registers that take their place.
std::map<std::string, std::string> renumbered_registers(twin_spec::renumbering_type renumbering);

/// Declares those registers, and sets them. The compiler drops whatever the kernel does not read.
std::string prologue_for(twin_spec::renumbering_type renumbering);

}  // namespace cli::twins
