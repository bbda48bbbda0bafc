// Planning from limits alone: no GPU, and no CUDA header.
#pragma once

#include <launchfit/model/launch_plan.hpp>
#include <launchfit/model/work.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
LAUNCHFIT_BEGIN_FORM

/// The shape in which a kernel with these resources would launch on `gpu`.
LAUNCHFIT_NODISCARD result<launch_plan> try_plan(const device_limits& gpu,
                                                 const kernel_resources& kernel, const work& what);

/// The largest legal block without dynamic shared memory. It is seldom the fastest.
LAUNCHFIT_NODISCARD result<int> try_max_block(const device_limits& gpu,
                                              const kernel_resources& kernel);

#if LAUNCHFIT_HAS_EXCEPTIONS
/// As try_plan(), but it throws an `error`.
inline launch_plan plan(const device_limits& gpu, const kernel_resources& kernel,
                        const work& what) {
  return try_plan(gpu, kernel, what).value_or_throw();
}

/// As try_max_block(), but it throws an `error`.
inline int max_block(const device_limits& gpu, const kernel_resources& kernel) {
  return try_max_block(gpu, kernel).value_or_throw();
}
#endif

LAUNCHFIT_END_FORM
LAUNCHFIT_END_NAMESPACE
