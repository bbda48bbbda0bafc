// The SMs that a stream's work may run on.
#pragma once

#include <launchfit/model/arithmetic.hpp>
#include <launchfit/runtime/toolkit.hpp>

#if LAUNCHFIT_HAS_GREEN_CONTEXTS
#include <launchfit/runtime/driver_header.hpp>
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// A green context has only some of the SMs, while the GPU's attribute goes on counting them all.
/// Nothing is cached, since another stream may come to have this one's handle.
inline int sms_of_stream(cudaStream_t stream, int all) {
#if LAUNCHFIT_HAS_GREEN_CONTEXTS
  // Unlike cudaStreamGetDevice, these leave a graph capture alone.
  static auto* const context_of =
      driver_function<decltype(cuStreamGetCtx_v2)>("cuStreamGetCtx", 12050);
  static auto* const resource_of =
      driver_function<decltype(cuGreenCtxGetDevResource)>("cuGreenCtxGetDevResource", 12040);
  CUcontext context = nullptr;
  CUgreenCtx green = nullptr;
  CUdevResource resource{};
  if (context_of != nullptr && resource_of != nullptr &&
      context_of(stream, &context, &green) == CUDA_SUCCESS && green != nullptr &&
      resource_of(green, &resource, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS) {
    return smaller(all, static_cast<int>(resource.sm.smCount));
  }
#endif
  (void)stream;
  return all;
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
