// As other_modes.cpp, with a copy of the runtime of its own.
#undef LAUNCHFIT_COMPILED

#include <launchfit/launchfit.hpp>

launchfit::status launch_header_only(const void* kernel, const launchfit::work& work) {
  return launchfit::try_launch(kernel, work, nullptr);
}
