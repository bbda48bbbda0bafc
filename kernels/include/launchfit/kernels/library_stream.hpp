// Carries the caller's meaning of "the default stream" into the compiled library.
#pragma once

#include <launchfit/runtime/config.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline cudaStream_t library_stream(cudaStream_t stream) {
  if (stream != nullptr) return stream;
  return LAUNCHFIT_PER_THREAD_STREAM ? cudaStreamPerThread : cudaStreamLegacy;
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
