// launchfit sizes CUDA launches from what the kernel uses and what the GPU has.
#pragma once

#include <launchfit/model.hpp>
#include <launchfit/runtime/first_fit.hpp>
#include <launchfit/runtime/launch.hpp>
#include <launchfit/runtime/plan.hpp>

#ifdef __CUDACC__
#include <launchfit/device/for_each.hpp>
#include <launchfit/device/index.hpp>
#endif

#ifdef LAUNCHFIT_DEFINE_API
#include <launchfit/runtime/submit.hpp>
#include <launchfit/tuning/learning.hpp>
#endif
