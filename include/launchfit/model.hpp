// The planner alone: it needs no GPU and no CUDA header.
#pragma once

#include <launchfit/model/explain.hpp>
#include <launchfit/model/occupancy.hpp>
#include <launchfit/model/plan.hpp>
#include <launchfit/model/profiles.hpp>
