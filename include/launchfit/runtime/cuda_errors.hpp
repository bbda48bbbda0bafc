// Turns the runtime's error codes into statuses.
#pragma once

#include <cstdlib>
#include <launchfit/model/status.hpp>
#include <launchfit/model/text.hpp>
#include <launchfit/runtime/pending_error.hpp>
#include <string>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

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
    default: break;
  }
  // By number, since a driver may be newer than these headers: a contained exception, leaked tensor
  // memory, a terminated MPS client, and an external device's error.
  const int number = code;
  return LAUNCHFIT_HAS_DRIVER_ERROR_CODES &&
         (number == 226 || number == 721 || number == 810 || number == 911);
}

LAUNCHFIT_COLD inline std::string describe_cuda_error(cudaError_t code) {
  return text({cudaGetErrorName(code), " (", cudaGetErrorString(code), ")"});
}

/// `what` says what could not be done, as the start of a sentence.
LAUNCHFIT_COLD inline status cuda_failure(const std::string& what, cudaError_t code) {
  const std::string cause = describe_cuda_error(code);
  if (is_sticky(code)) {
    return failure_of(
        reason::earlier_fault,
        {what, ":\nearlier work on this GPU faulted with ", cause,
         ", and every CUDA call now fails.\nRun under compute-sanitizer to find that work."},
        code);
  }
  if (code == cudaErrorNoDevice || code == cudaErrorInsufficientDriver) {
    return failure_of(
        reason::no_device,
        {what, ": no usable CUDA GPU or driver was found; the runtime says ", cause, "."}, code);
  }
  return failure_of(reason::cuda_failure, {what, ": ", cause, "."}, code);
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
