// The element types, for the files that instantiate something for each.
#pragma once

#include <cuda_fp16.h>

#include <launchfit/kernels/element_types.hpp>

#if LAUNCHFIT_HAS_BFLOAT16
#include <cuda_bf16.h>
#define LAUNCHFIT_FOR_EACH_ELEMENT_TYPE(macro) \
  macro(float) macro(double) macro(__half) macro(__nv_bfloat16)
#else
#define LAUNCHFIT_FOR_EACH_ELEMENT_TYPE(macro) macro(float) macro(double) macro(__half)
#endif
