// Decides whether a <<<>>> can become a call of launchfit, and whether that may split it.
#pragma once

#include "src/fit/site_kernels.hpp"
#include "src/migrate/decision.hpp"

namespace cli::migrate {

/// One for each, in order: `split`, `exact` or `left`.
std::vector<decision> decide_as_calls(const std::vector<const sites::site*>& chosen,
                                      const migration_inputs& inputs, site_kernels& kernels);

}  // namespace cli::migrate
