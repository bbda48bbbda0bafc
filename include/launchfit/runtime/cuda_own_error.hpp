// CUDA has no call that sets an error, and which one a bad launch gets differs from release to
// release. So a launch that launchfit cannot make is handed to CUDA as it was written.
#pragma once

#include <launchfit/runtime/boundary.hpp>
#include <launchfit/runtime/kernel_cache.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Whether <<<>>> could say the same.
inline bool is_plain_configuration(const launch_request& request) {
  return (request.kind == work_kind::exact || request.kind == work_kind::split) &&
         !request.shared_grows_with_block() && !request.modes.needs_attributes() &&
         !request.modes.cooperative && request.required_sm == 0 && request.min_threads == 1 &&
         request.max_threads == INT64_MAX;
}

/// LAUNCHFIT_CHECK and LAUNCHFIT_EMULATE ask for failures that CUDA would not give.
inline bool is_launchfits_own(reason code) {
  const bool is_of_emulated_limit = code == reason::registers || code == reason::shared_memory;
  return code == reason::unreachable_pointer || code == reason::earlier_error ||
         code == reason::kernel_fault || code == reason::unknown_profile ||
         (is_of_emulated_limit && !environment().emulate.empty());
}

/// `outcome` is a failure, or else the work is empty.
LAUNCHFIT_COLD inline void leave_to_cuda(const status& outcome, const void* kernel,
                                         const launch_request& request, cudaStream_t stream,
                                         void** arguments) {
  if (is_plain_configuration(request) && !is_launchfits_own(outcome.code())) {
    const dims block = request.kind == work_kind::split ? request.original : narrow(request.block);
    if (cudaLaunchKernel(kernel, narrow(request.size), block, arguments,
                         static_cast<std::size_t>(request.shared_bytes), stream) == cudaSuccess)
      return;
  }
  if (!outcome.ok()) print_and_leave_pending(outcome);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
