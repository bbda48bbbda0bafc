// A comment beside a site can state what only a run would show:
//
//   // launchfit: block <= 512, shared <= 4096
#pragma once

#include <launchfit/model/dims.hpp>
#include <optional>

#include "src/sites/names.hpp"

namespace cli::sites {

struct stated_limits {
  std::optional<launchfit::extents> block;
  std::optional<std::int64_t> shared_bytes;
};

/// From a comment on the call's lines or just above them; failing that, from one beside the use of
/// the macro or template that it is in. Throws std::runtime_error if that cannot be read.
stated_limits limits_stated_for(term call);

}  // namespace cli::sites
