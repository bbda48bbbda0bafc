// The planner and the runtime, compiled once, for programs that define LAUNCHFIT_COMPILED. CMake's
// target launchfit::compiled is this file. Compile it with the toolkit that the rest is compiled
// with.
#ifndef LAUNCHFIT_COMPILED
#define LAUNCHFIT_COMPILED
#endif
#define LAUNCHFIT_DEFINE_API

#include <launchfit/launchfit.hpp>
