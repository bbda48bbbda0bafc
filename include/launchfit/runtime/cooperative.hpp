// How much of the GPU a cooperative launch may count on.
#pragma once

#include <launchfit/model/planner.hpp>
#include <launchfit/runtime/shared_opt_in.hpp>

#if LAUNCHFIT_HAS_GREEN_CONTEXTS
#include <cuda.h>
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
      context_of(explicit_stream(stream), &context, &green) == CUDA_SUCCESS && green != nullptr &&
      resource_of(green, &resource, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS) {
    return smaller(all, static_cast<int>(resource.sm.smCount));
  }
#endif
  (void)stream;
  return all;
}

struct live_capacity : stream_capacity {
  live_capacity(kernel_entry& kernel, cudaStream_t its_stream)
      : stream_capacity{sms_of_stream(its_stream, kernel.fit.gpu.sm_count), ask_driver},
        entry(kernel),
        stream(its_stream) {}

  /// If the driver fails to answer, it sets no limit, and the launch itself will report the cause.
  static std::int64_t ask_driver(const stream_capacity& base, const decision& shape, dims cluster) {
    const auto& self = static_cast<const live_capacity&>(base);
    const launch_config config{
        cluster, shape.block, static_cast<std::size_t>(shape.shared_bytes), self.stream, {cluster}};
    const pending_error_guard guarded;
    int clusters = 0;
    const bool answered = allow_shared(self.entry, shape.shared_bytes) == cudaSuccess &&
                          guarded(self.entry.calls.resident_clusters(self.entry.key.kernel, config,
                                                                     clusters)) == cudaSuccess;
    return answered ? clusters * cluster.count() : INT64_MAX;
  }

  kernel_entry& entry;
  cudaStream_t stream;
};

LAUNCHFIT_COLD inline decision decide_cooperatively(kernel_entry& entry, const request& work,
                                                    cudaStream_t stream) {
  const live_capacity capacity(entry, stream);
  return decide(entry.fit, work, &capacity);
}

inline decision decide_by_policy(kernel_entry& entry, const request& work, cudaStream_t stream) {
  return work.modes.cooperative ? decide_cooperatively(entry, work, stream)
                                : decide(entry.fit, work);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
