// Planning for a real kernel on the current GPU.
#pragma once

#include <launchfit/model/plan.hpp>
#include <launchfit/runtime/log.hpp>
#include <launchfit/runtime/shared_opt_in.hpp>

LAUNCHFIT_BEGIN_NAMESPACE

/// Any kernel: a __global__ function, a pointer to one, or its address as `const void*`.
class kernel_handle {
 public:
  template <class... Parameters>
  kernel_handle(void (*kernel)(Parameters...)) : address_(reinterpret_cast<const void*>(kernel)) {}
  kernel_handle(const void* kernel) : address_(kernel) {}

  const void* address() const { return address_; }

 private:
  const void* address_;
};

namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline launch_plan make_live_plan(const kernel_entry& entry, const request& work,
                                  const decision& shape) {
  return make_plan(entry.fit, work, shape, {entry.key.kernel, entry.key.device});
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
  if (entry.log) log_plan(make_live_plan(entry, work, shape));
  return true;
}

/// Sets `failure` if there is no plan.
LAUNCHFIT_FLATTEN inline launch_plan plan_on_current_device(const void* kernel, const request& work,
                                                            status& failure) {
  kernel_entry* const entry = find_kernel(kernel, work.name, failure);
  if (entry == nullptr) return {};
  const decision shape = decide(entry->fit, work);
  if (!prepare(*entry, work, shape, failure)) return {};
  return make_live_plan(*entry, work, shape);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail

LAUNCHFIT_BEGIN_RUNTIME

/// The shape in which `launch` would run this work on the current GPU, in that stream.
LAUNCHFIT_NODISCARD inline result<launch_plan> try_plan(kernel_handle kernel, const work& what,
                                                        cudaStream_t /*stream*/ = nullptr) {
  status failure;
  const launch_plan made =
      detail::plan_on_current_device(kernel.address(), detail::request_of(what), failure);
  if (!failure.ok()) return failure;
  return made;
}

/// The largest legal block without dynamic shared memory. It is seldom the fastest.
LAUNCHFIT_NODISCARD inline result<int> try_max_block(kernel_handle kernel) {
  status failure;
  const detail::kernel_entry* const entry = detail::find_kernel(kernel.address(), nullptr, failure);
  if (entry == nullptr) return failure;
  return detail::largest_block(entry->fit);
}

/// What the kernel's code for the current GPU uses, to plan it for a profile.
LAUNCHFIT_NODISCARD inline result<kernel_resources> try_resources(kernel_handle kernel) {
  status failure;
  const detail::kernel_entry* const entry = detail::find_kernel(kernel.address(), nullptr, failure);
  if (entry == nullptr) return failure;
  return entry->fit.kernel;
}

#if LAUNCHFIT_HAS_EXCEPTIONS
inline launch_plan plan(kernel_handle kernel, const work& what, cudaStream_t /*stream*/ = nullptr) {
  status failure;
  launch_plan made =
      detail::plan_on_current_device(kernel.address(), detail::request_of(what), failure);
  throw_if_failed(failure);
  return made;
}

inline int max_block(kernel_handle kernel) { return detail::value_or_throw(try_max_block(kernel)); }

inline kernel_resources resources(kernel_handle kernel) {
  return detail::value_or_throw(try_resources(kernel));
}
#endif

LAUNCHFIT_END_RUNTIME
LAUNCHFIT_END_NAMESPACE
