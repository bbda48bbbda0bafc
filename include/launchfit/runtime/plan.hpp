// Planning for a real kernel on the current GPU.
#pragma once

#include <launchfit/model/plan.hpp>
#include <launchfit/runtime/any_kernel.hpp>
#include <launchfit/runtime/log.hpp>
#include <launchfit/runtime/tuned_shapes.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline launch_plan make_live_plan(const kernel_entry& entry, const request& work,
                                  const decision& shape) {
  return make_plan(entry.fit, work, shape, entry.key);
}

LAUNCHFIT_COLD inline status opt_in_failure(const kernel_entry& entry, const request& work,
                                            std::int64_t bytes, cudaError_t code) {
  return cuda_failure(text({kernel_name(entry.fit, work), " cannot opt in to ", bytes,
                            " bytes of shared memory on ", describe(entry.fit.gpu)}),
                      code);
}

/// Makes the driver ready for a shape, or sets `failure`. Plans pass through here as launches do,
/// so a plan's shape also works in <<<>>>.
inline bool prepare(kernel_entry& entry, const request& work, const decision& shape,
                    status& failure) {
  if (shape.refused) {
    failure = refusal(entry.fit, work, shape);
    return false;
  }
  const cudaError_t code = allow_shared(entry, shape.shared_bytes);
  if (code != cudaSuccess) {
    failure = opt_in_failure(entry, work, shape.shared_bytes, code);
    return false;
  }
  if (entry.watched && environment().log) log_plan(make_live_plan(entry, work, shape));
  return true;
}

/// Whether the shape is all there is to work out: no shared memory, mode, log or check.
inline bool takes_shortcut(const kernel_entry& entry, const request& work) {
  return is_plain(entry.fit, work) && !entry.watched;
}

LAUNCHFIT_FLATTEN inline launch_plan plan_in_full(kernel_entry& entry, const request& work,
                                                  cudaStream_t stream, status& failure) {
  const decision shape = decide_in_stream(entry, work, stream);
  if (!prepare(entry, work, shape, failure)) return {};
  return make_live_plan(entry, work, shape);
}

/// Sets `failure` if there is no plan.
LAUNCHFIT_FLATTEN inline launch_plan plan_on_current_device(any_kernel kernel, const request& work,
                                                            cudaStream_t stream, status& failure) {
  kernel_entry* const entry = kernel.find(work.name, failure);
  if (entry == nullptr) return {};
  if (takes_shortcut(*entry, work)) {
    const decision shape = try_shortcut(*entry, work);
    if (!shape.refused) return make_live_plan(*entry, work, shape);
  }
  return plan_in_full(*entry, work, stream, failure);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail

LAUNCHFIT_BEGIN_RUNTIME

/// The shape in which `launch` would run this work on the current GPU, in that stream.
LAUNCHFIT_NODISCARD inline result<launch_plan> try_plan(detail::any_kernel kernel, const work& what,
                                                        cudaStream_t stream = nullptr) {
  status failure;
  const launch_plan made =
      detail::plan_on_current_device(kernel, detail::request_of(what), stream, failure);
  if (!failure.ok()) return failure;
  return made;
}

/// The largest legal block without dynamic shared memory. It is seldom the fastest.
LAUNCHFIT_NODISCARD inline result<int> try_max_block(detail::any_kernel kernel) {
  status failure;
  const detail::kernel_entry* const entry = kernel.find(nullptr, failure);
  if (entry == nullptr) return failure;
  return detail::largest_block(entry->fit);
}

/// What the kernel's code for the current GPU uses, to plan it for a profile.
LAUNCHFIT_NODISCARD inline result<kernel_resources> try_resources(detail::any_kernel kernel) {
  status failure;
  const detail::kernel_entry* const entry = kernel.find(nullptr, failure);
  if (entry == nullptr) return failure;
  return entry->fit.kernel;
}

#if LAUNCHFIT_HAS_EXCEPTIONS
inline launch_plan plan(detail::any_kernel kernel, const work& what,
                        cudaStream_t stream = nullptr) {
  status failure;
  launch_plan made =
      detail::plan_on_current_device(kernel, detail::request_of(what), stream, failure);
  throw_if_failed(failure);
  return made;
}

inline int max_block(detail::any_kernel kernel) {
  return detail::value_or_throw(try_max_block(kernel));
}

inline kernel_resources resources(detail::any_kernel kernel) {
  return detail::value_or_throw(try_resources(kernel));
}
#endif

LAUNCHFIT_END_RUNTIME
LAUNCHFIT_END_NAMESPACE
