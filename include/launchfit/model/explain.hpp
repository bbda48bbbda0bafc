// A plan in words.
#pragma once

#include <launchfit/model/launch_plan.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE
LAUNCHFIT_BEGIN_FORM

/// Several lines on a plan that `plan` returned, for people to read. The wording may change.
std::string explain(const launch_plan& plan);

LAUNCHFIT_END_FORM
LAUNCHFIT_END_NAMESPACE
