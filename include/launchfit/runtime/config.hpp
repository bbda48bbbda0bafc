// The namespaces of everything that calls the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <launchfit/model/config.hpp>

// The toolkit defines this one when it has redirected its calls to the per-thread default stream.
#ifdef __CUDART_API_PER_THREAD_DEFAULT_STREAM
#define LAUNCHFIT_PER_THREAD_STREAM 1
#else
#define LAUNCHFIT_PER_THREAD_STREAM 0
#endif

// One inline function compiles to unlike code in each of these modes. Under one name, the linker
// would keep a single copy, and a file's launches would land on another file's default stream.
#if LAUNCHFIT_PER_THREAD_STREAM && LAUNCHFIT_HAS_EXCEPTIONS
#define LAUNCHFIT_MODE per_thread_stream
#elif LAUNCHFIT_PER_THREAD_STREAM
#define LAUNCHFIT_MODE per_thread_stream_no_exceptions
#elif LAUNCHFIT_HAS_EXCEPTIONS
#define LAUNCHFIT_MODE legacy_stream
#else
#define LAUNCHFIT_MODE legacy_stream_no_exceptions
#endif

// For what depends on the calling file's mode: the public calls, which are thin. Like the form's
// namespace it is hidden, since each shared object may have a cudart that knows only its own
// kernels. Value types stay outside, so that they can cross between modes and shared objects.
#define LAUNCHFIT_BEGIN_MODE \
  LAUNCHFIT_BEGIN_FORM       \
  inline namespace LAUNCHFIT_MODE LAUNCHFIT_HIDDEN {
#define LAUNCHFIT_END_MODE \
  }                        \
  LAUNCHFIT_END_FORM

// For what lies behind those calls. It is never given a null stream, so one compiled copy serves
// every mode. Header-only copies stay apart, as one without exceptions would not unwind for the
// rest.
#ifdef LAUNCHFIT_COMPILED
#define LAUNCHFIT_BEGIN_RUNTIME LAUNCHFIT_BEGIN_FORM
#define LAUNCHFIT_END_RUNTIME LAUNCHFIT_END_FORM
#else
#define LAUNCHFIT_BEGIN_RUNTIME LAUNCHFIT_BEGIN_MODE
#define LAUNCHFIT_END_RUNTIME LAUNCHFIT_END_MODE
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

/// Carries this file's meaning of "the default stream" into code that was compiled apart from it.
inline cudaStream_t explicit_stream(cudaStream_t stream) {
  if (stream != nullptr) return stream;
  return LAUNCHFIT_PER_THREAD_STREAM ? cudaStreamPerThread : cudaStreamLegacy;
}

LAUNCHFIT_END_MODE
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
