// The planner alone: it needs no GPU and no CUDA header.
#pragma once

#include <launchfit/model/explain.hpp>
#include <launchfit/model/occupancy.hpp>
#include <launchfit/model/plan.hpp>
#include <launchfit/model/profiles.hpp>

#ifdef LAUNCHFIT_DEFINE_API
#include <launchfit/planner/explain.hpp>
#include <launchfit/planner/plan.hpp>
#include <launchfit/planner/profiles.hpp>
#endif
