// Makes this GPU stand in for a profile, as far as it can.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <launchfit/launchfit.hpp>
#include <launchfit/runtime/toolkit.hpp>
#include <string>

#if LAUNCHFIT_HAS_GREEN_CONTEXTS
#include "support/green_context.hpp"
#endif

namespace bench {

inline bool is_emulated() {
  return launchfit::device().source == launchfit::limits_source::emulated;
}

/// Confines this thread's default stream to the emulated SM count, or to the next that the GPU can
/// grant. Returns that count, or 0 if it cannot confine at all.
inline int confine_to_emulated_sms() {
  // NOLINTNEXTLINE(misc-const-correctness): not with green contexts.
  std::string why = "this toolkit has no green contexts";
#if LAUNCHFIT_HAS_GREEN_CONTEXTS
  try {
    const support::green_context green(static_cast<unsigned>(launchfit::device().sm_count));
    green.make_current();
    return green.sms;
  } catch (const std::runtime_error& failure) {
    why = failure.what();
  }
#endif
  (void)std::fprintf(stderr, "The profile's limits apply, but the work has every SM: %s.\n",
                     why.c_str());
  return 0;
}

}  // namespace bench
