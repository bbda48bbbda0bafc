// Questions about a real kernel on the current GPU, and about the GPUs themselves.
#pragma once

#include <launchfit/runtime/boundary.hpp>
#include <launchfit/runtime/signature.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

inline result<device_limits> copy_of(const result<const device_limits*>& found) {
  if (!found.ok()) return status(found);
  return **found;
}

}  // namespace detail

LAUNCHFIT_BEGIN_MODE

/// The shape in which `launch` would run this work on the current GPU, in that stream.
LAUNCHFIT_NODISCARD inline result<launch_plan> try_plan(any_kernel kernel, const work& what,
                                                        cudaStream_t stream = nullptr) {
  status failure;
  const launch_plan made =
      detail::plan_launch(kernel, what, detail::explicit_stream(stream), failure);
  if (!failure.ok()) return failure;
  return made;
}

LAUNCHFIT_EXPLAIN_OTHER_CALLS(try_plan, "work")

/// The largest legal block without dynamic shared memory. It is seldom the fastest.
LAUNCHFIT_NODISCARD inline result<int> try_max_block(any_kernel kernel) {
  return detail::largest_block_of(kernel);
}

/// What the kernel's code for the current GPU uses, to plan it for a profile.
LAUNCHFIT_NODISCARD inline result<kernel_resources> try_resources(any_kernel kernel) {
  return detail::resources_of(kernel);
}

/// The current GPU's limits; under LAUNCHFIT_EMULATE, narrowed to that profile.
LAUNCHFIT_NODISCARD inline result<device_limits> try_device() {
  return detail::copy_of(detail::limits_of(nullptr));
}

/// The same for any GPU, without making it current.
LAUNCHFIT_NODISCARD inline result<device_limits> try_device(int index) {
  return detail::copy_of(detail::limits_of(&index));
}

#if LAUNCHFIT_HAS_EXCEPTIONS
/// As try_plan(), but it throws an `error`.
inline launch_plan plan(any_kernel kernel, const work& what, cudaStream_t stream = nullptr) {
  status failure;
  launch_plan made = detail::plan_launch(kernel, what, detail::explicit_stream(stream), failure);
  throw_if_failed(failure);
  return made;
}

LAUNCHFIT_EXPLAIN_OTHER_CALLS(plan, "work")

/// As try_max_block(), but it throws an `error`.
inline int max_block(any_kernel kernel) { return try_max_block(kernel).value_or_throw(); }

/// As try_resources(), but it throws an `error`.
inline kernel_resources resources(any_kernel kernel) {
  return try_resources(kernel).value_or_throw();
}

/// As try_device(), but it throws an `error`. The reference stays valid for the life of the
/// process.
inline const device_limits& device() { return *detail::limits_of(nullptr).value_or_throw(); }

/// The same for any GPU, without making it current.
inline const device_limits& device(int index) {
  return *detail::limits_of(&index).value_or_throw();
}
#endif

LAUNCHFIT_END_MODE
LAUNCHFIT_END_NAMESPACE
