// Turns the runtime's error codes into statuses, and keeps ours apart from the caller's.
#pragma once

#include <cstdlib>
#include <launchfit/model/status.hpp>
#include <launchfit/model/text.hpp>
#include <launchfit/runtime/config.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// A failed CUDA call also stays behind in cudaGetLastError, where the caller's next check would
/// blame it on something else. This takes ours back, and never one that was pending before.
class pending_error_guard {
 public:
  pending_error_guard() : was_clear_(cudaPeekAtLastError() == cudaSuccess) {}

  /// For a call whose failure is sure to be reported. That failure has then replaced any earlier
  /// error, so there is no need to ask for one first, which takes longer than a plan.
  static pending_error_guard unconditional() { return pending_error_guard(true); }

  cudaError_t operator()(cudaError_t code) const {
    if (code != cudaSuccess && was_clear_) (void)cudaGetLastError();
    return code;
  }

 private:
  explicit pending_error_guard(bool was_clear) : was_clear_(was_clear) {}

  bool was_clear_;
};

/// Faults of running code. They poison the context, and every later call repeats them.
inline bool is_sticky(cudaError_t code) {
  switch (code) {
    case cudaErrorIllegalAddress:
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorECCUncorrectable: return true;
    default: return false;
  }
}

inline std::string describe_cuda_error(cudaError_t code) {
  return text({cudaGetErrorName(code), " (", cudaGetErrorString(code), ")"});
}

/// `what` says what could not be done, as the start of a sentence.
LAUNCHFIT_COLD inline status cuda_failure(const std::string& what, cudaError_t code) {
  const std::string cause = describe_cuda_error(code);
  if (is_sticky(code)) {
    return {
        reason::earlier_fault,
        text({what, ":\nearlier work on this GPU faulted with ", cause,
              ", and every CUDA call now fails.\nRun under compute-sanitizer to find that work."}),
        code};
  }
  if (code == cudaErrorNoDevice || code == cudaErrorInsufficientDriver) {
    return {reason::no_device,
            text({what, ": no usable CUDA GPU or driver was found; the runtime says ", cause, "."}),
            code};
  }
  return {reason::cuda_failure, text({what, ": ", cause, "."}), code};
}

/// For an error from the launch call itself, which returns a kernel's own fault only when it waits.
LAUNCHFIT_COLD inline status launch_failure(const std::string& what, cudaError_t code) {
  const char* const blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
  if (!is_sticky(code) || blocking == nullptr || blocking[0] != '1')
    return cuda_failure(what, code);
  return {reason::cuda_failure,
          text({what, ":\nunder CUDA_LAUNCH_BLOCKING, this launch or earlier work faulted with ",
                describe_cuda_error(code), "."}),
          code};
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
