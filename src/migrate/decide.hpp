// Decides what becomes of each site. With devices, only those that fail on one change, each by the
// first of these that mends it: an opt-in, lf::split, and launch bounds on its kernel.
#pragma once

#include "src/migrate/decision.hpp"
#include "src/migrate/launch_bounds.hpp"

namespace cli::migrate {

struct migration {
  std::vector<decision> decisions;
  std::vector<bounded_kernel> bounded;
};

migration decide(const sites::site_list& found, const migration_inputs& inputs);

}  // namespace cli::migrate
