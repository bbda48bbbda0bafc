// What the kernels were compiled for, found without asking launchfit.
#pragma once

struct built_code {
  int sm;  ///< Of the code that the current GPU loads.
  bool has_sm_90a;
};

built_code built_for();
