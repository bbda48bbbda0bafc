#pragma once

#include <launchfit/launchfit.hpp>
#include <launchfit/runtime/kernel_cache.hpp>

namespace bench {

/// Does what LAUNCHFIT_LEARN=1 does, but for one kernel, so that one process can compare the two.
inline void set_learning(const void* kernel, bool is_on) {
  launchfit::status failure;
  launchfit::detail::kernel_entry* const entry =
      launchfit::detail::find_kernel(kernel, nullptr, failure);
  if (entry == nullptr) throw launchfit::error(failure);
  entry->learns = is_on;
  entry->tuned = is_on || !launchfit::detail::environment().tuning_file.empty();
}

}  // namespace bench
