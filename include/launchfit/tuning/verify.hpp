// For a user's tests: `verify` checks that a kernel is right in every shape that its work permits.
#pragma once

#include <launchfit/launchfit.hpp>
#include <launchfit/verify/verify.hpp>
