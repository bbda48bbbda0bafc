// What the code around a site permits in its place.
#pragma once

#include "src/migrate/rewrite.hpp"

namespace cli::migrate {

on_failure failure_style_of(const sites::site& at, bool prefers_to_throw);

/// Throws cannot_rewrite if no call of launchfit can stand there.
void require_rewritable(const sites::site& at, const sites::placement& where);

}  // namespace cli::migrate
