#pragma once

#include "tests/support/checks.hpp"

inline lf::kernel_resources kernel_with(int registers, std::int64_t static_shared = 0,
                                        int launch_bounds = 1024) {
  lf::kernel_resources kernel;
  kernel.registers = registers;
  kernel.static_shared = static_shared;
  kernel.max_threads = launch_bounds;
  return kernel;
}

inline lf::result<lf::launch_plan> plan_on(const char* profile, const lf::work& work,
                                           const lf::kernel_resources& kernel = kernel_with(16)) {
  return lf::try_plan(lf::profile(profile), kernel, work);
}

inline lf::launch_plan planned(const char* profile, const lf::work& work,
                               const lf::kernel_resources& kernel = kernel_with(16)) {
  return lf::plan(lf::profile(profile), kernel, work);
}
