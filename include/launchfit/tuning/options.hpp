// What goes into tuning, and what comes out.
#pragma once

#include <functional>
#include <launchfit/model/launch_plan.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE

/// The third argument of tune().
struct tuning_options {
  /// Where the winner is stored. If empty, in LAUNCHFIT_TUNING_FILE.
  std::string file;

  /// Called before every run and after the last, untimed, to restore what a run changes. Without
  /// one, runs follow each other back to back, which times short kernels more finely.
  std::function<void()> reset;
};

/// The winner of tune(), and how it compares with the shape that the policy would choose.
struct tuning_result {
  int index = 0;  ///< The winner's place in a list of variants.
  launch_plan plan;
  double seconds = 0;
  double untuned_seconds = 0;
  int candidates = 0;
};

LAUNCHFIT_END_NAMESPACE
