#include <launchfit/launchfit.hpp>

static_assert(LAUNCHFIT_PER_THREAD_STREAM && !LAUNCHFIT_HAS_EXCEPTIONS, "see CMakeLists.txt");

launchfit::status launch_from_other_modes(const void* kernel, const launchfit::work& work) {
  return launchfit::try_launch(kernel, work, nullptr);
}
