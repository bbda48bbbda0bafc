// Programmatic dependent launch: from sm_90 on, a kernel can be set up while the one ahead of it in
// the stream still runs. That saves a microsecond or two, which is much of a small kernel's time.
#pragma once

#include <launchfit/launchfit.hpp>
#include <launchfit/runtime/toolkit.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// For a kernel that calls `wait_for_kernel_ahead`. That call is empty in code that was compiled
/// for an older GPU, wherever it runs, so such code keeps its turn.
inline launch_plan overlapped(launch_plan plan) {
  plan.modes.programmatic_dependency =
      LAUNCHFIT_HAS_CAPTURED_DEPENDENCIES && plan.gpu.sm >= 90 && plan.kernel.compiled_sm >= 90;
  return plan;
}

template <class... Parameters, class... Arguments>
status launch_overlapped(void (*kernel)(Parameters...), const work& what, cudaStream_t stream,
                         const Arguments&... arguments) {
  result<launch_plan> plan = try_plan(kernel, what, stream);
  if (!plan.ok()) return {std::move(plan)};
  return try_launch(kernel, overlapped(*plan), stream, arguments...);
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
