// LAUNCHFIT_CHECK: pins an error on the launch that caused it.
#pragma once

#include <cstdint>
#include <launchfit/planner/explain.hpp>
#include <launchfit/planner/plan.hpp>
#include <launchfit/runtime/arguments.hpp>
#include <launchfit/runtime/kernel_cache.hpp>
#include <launchfit/runtime/reachability.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// The call fails for the legacy stream while a stream that it would wait for is capturing.
inline bool is_capturing(cudaStream_t stream) {
#if LAUNCHFIT_HAS_CAPTURE
  const pending_error_guard guarded;
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  const cudaError_t code = guarded(cudaStreamIsCapturing(stream, &capture));
  return code == cudaErrorStreamCaptureImplicit || capture != cudaStreamCaptureStatusNone;
#else
  (void)stream;
  return false;
#endif
}

/// Waits in a way that leaves any other stream's capture alone.
inline cudaError_t wait_for(cudaStream_t stream) {
  return beside_captures([=] { return cudaStreamSynchronize(stream); });
}

LAUNCHFIT_COLD inline std::string explain_reach(const reach& found) {
  switch (found.verdict) {
    case reach::host_memory:
      return "is ordinary host memory, which this GPU cannot address.\n"
             "Copy it to the GPU, or allocate it with cudaMallocHost or cudaMallocManaged.";
    case reach::needs_device_alias:
      return "is pinned host memory that this GPU does not have at that address.\n"
             "Map it, and pass what cudaHostGetDevicePointer returns.";
    case reach::other_gpu:
      return text({"is memory of GPU ", found.device,
                   ", to which this GPU has no peer access.\n"
                   "Make that GPU current, or call cudaDeviceEnablePeerAccess."});
    default: return "is in no allocation.\nIt was freed, or never set.";
  }
}

/// The second of a (begin, end) pair may point just past its allocation.
inline bool ends_a_range(const launch_arguments& arguments, std::size_t index, int device) {
  if (index == 0 || arguments.kinds[index - 1] != arguments.kinds[index]) return false;
  const auto begin = reinterpret_cast<std::uintptr_t>(pointer_in(arguments, index - 1));
  const char* const end = pointer_in(arguments, index);
  return begin != 0 && begin < reinterpret_cast<std::uintptr_t>(end) &&
         reach_of(end - 1, device).verdict == reach::reachable;
}

LAUNCHFIT_COLD inline status problem_before_launch(const std::string& what, int device,
                                                   cudaStream_t stream,
                                                   const launch_arguments& arguments) {
  const cudaError_t pending = cudaPeekAtLastError();
  if (pending != cudaSuccess && !is_sticky(pending)) {
    return failure_of(
        reason::earlier_error,
        {what, ":\nan earlier CUDA call in this thread failed with ", describe_cuda_error(pending),
         ", and nothing has read that.\nCheck the calls before this launch; "
         "cudaGetLastError clears it."},
        pending);
  }
  const bool capturing = is_capturing(stream);
  const cudaError_t code = capturing || is_sticky(pending) ? pending : wait_for(stream);
  if (code != cudaSuccess) return cuda_failure(what, code);

  for (std::size_t i = 0; arguments.kinds[i] != '\0'; ++i) {
    const char* const pointer = pointer_in(arguments, i);
    const reach found = reach_of(pointer, device);
    if (found.verdict == reach::reachable || ends_a_range(arguments, i, device)) continue;
    // What a graph allocates has no memory behind it until the graph runs.
    if (capturing && found.verdict == reach::no_memory) continue;
    return failure_of(
        reason::unreachable_pointer,
        {what, ":\nargument ", i + 1, ", ", address_text(pointer), ", ", explain_reach(found)});
  }
  return {};
}

/// Sets `failure`, and returns false, if something stops a launch whose shape fits.
LAUNCHFIT_COLD inline bool check_before_launch(const kernel_entry& entry,
                                               const launch_request& request, cudaStream_t stream,
                                               const launch_arguments& arguments, status& failure) {
  failure = problem_before_launch(
      text({kernel_name(entry.fit, request), " was not launched on ", describe(entry.fit.gpu)}),
      entry.key.device, stream, arguments);
  return failure.ok();
}

LAUNCHFIT_COLD inline void check_after_launch(const kernel_entry& entry,
                                              const launch_request& request, const decision& shape,
                                              cudaStream_t stream, status& failure) {
  const cudaError_t code = is_capturing(stream) ? cudaSuccess : wait_for(stream);
  if (code == cudaSuccess) return;
  failure = failure_of(reason::kernel_fault,
                       {summarise(make_plan(entry.fit, request, shape)),
                        "\nThat launch faulted with ", describe_cuda_error(code),
                        ", unless work in another stream did meanwhile.\nRun under "
                        "compute-sanitizer to find the line."},
                       code);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
