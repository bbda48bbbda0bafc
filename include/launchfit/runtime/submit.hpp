// Hands a launch to the driver. Nothing here is a template, so all kernels share one copy.
#pragma once

#include <launchfit/runtime/checked_launch.hpp>
#include <launchfit/runtime/plan.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// cudaDeviceReset, or the program's own cudaFuncSetAttribute, can lower a limit that we cached.
/// Asking before each launch would cost 230 ns, so this asks after a failure.
LAUNCHFIT_COLD inline bool restore_shared_limit(kernel_entry& entry, std::int64_t bytes) {
  if (entry.key.fingerprint != 0) return false;  // A loaded kernel's limit was read just now.
  cudaFuncAttributes attributes{};
  if (cudaFuncGetAttributes(&attributes, entry.key.kernel) != cudaSuccess) return false;
  return attributes.maxDynamicSharedSizeBytes >= bytes || raise_shared_limit(entry) == cudaSuccess;
}

/// Retries once in the same shape, if the limit was the cause: a launch never falls back to
/// another.
LAUNCHFIT_COLD inline status after_rejection(kernel_entry& entry, const request& work,
                                             const launch_config& config, void** arguments,
                                             const pending_error_guard& guarded, cudaError_t code) {
  if (code == cudaErrorInvalidValue && config.shared_bytes > 0 &&
      restore_shared_limit(entry, static_cast<std::int64_t>(config.shared_bytes))) {
    guarded(code);
    code = entry.calls.launch(entry.key.kernel, config, arguments);
  }
  if (guarded(code) == cudaSuccess) return {};
  return launch_failure(
      text({kernel_name(entry.fit, work), " did not launch as ",
            shape_text(config.grid, config.block), " on ", describe(entry.fit.gpu)}),
      code);
}

inline status enqueue(kernel_entry& entry, const request& work, const decision& shape,
                      cudaStream_t stream, void** arguments) {
  const launch_config config{shape.grid, shape.block, static_cast<std::size_t>(shape.shared_bytes),
                             stream, work.modes};
  const bool may_retry = config.shared_bytes > 0;
  const auto guarded = may_retry ? pending_error_guard() : pending_error_guard::unconditional();
  const cudaError_t code = entry.calls.launch(entry.key.kernel, config, arguments);
  return code == cudaSuccess ? status()
                             : after_rejection(entry, work, config, arguments, guarded, code);
}

LAUNCHFIT_COLD inline status enqueue_checked(kernel_entry& entry, const request& work,
                                             decision shape, cudaStream_t stream,
                                             launch_arguments arguments) {
  const launch_plan plan = make_live_plan(entry, work, shape);
  status outcome = check_before_launch(plan, stream, arguments);
  if (outcome.ok()) outcome = enqueue(entry, work, shape, stream, arguments.addresses);
  return outcome.ok() ? check_after_launch(plan, stream) : outcome;
}

LAUNCHFIT_FLATTEN inline status submit_to(kernel_entry& entry, const request& work,
                                          cudaStream_t stream, launch_arguments arguments) {
  status failure;
  const decision shape = decide_in_stream(entry, work, stream);
  if (!prepare(entry, work, shape, failure) || work.empty()) return failure;
  if (entry.watched && environment().check)
    return enqueue_checked(entry, work, shape, stream, arguments);
  return enqueue(entry, work, shape, stream, arguments.addresses);
}

LAUNCHFIT_FLATTEN inline status submit_work(any_kernel kernel, const work& what,
                                            cudaStream_t stream, launch_arguments arguments) {
  const request& work = request_of(what);
  status failure;
  if (work.empty() && work.mistake == nullptr) return failure;
  kernel_entry* const entry = kernel.find(work.name, failure);
  if (entry == nullptr) return failure;
  if (takes_shortcut(*entry, work)) {
    const decision shape = try_shortcut(*entry, work);
    if (!shape.refused) return enqueue(*entry, work, shape, stream, arguments.addresses);
  }
  return submit_to(*entry, work, stream, arguments);
}

LAUNCHFIT_COLD inline status foreign_plan(const kernel_entry& entry, const launch_plan& plan) {
  const plan_owner& owner = plan.owner;
  const std::string origin =
      owner.kernel == nullptr ? "it was not made for a kernel on a live GPU"
      : owner.kernel != entry.key.kernel || owner.device == entry.key.device
          ? text({"it was made for another kernel, ", plan.name})
          : text({"it was made for GPU ", owner.device, ", ", describe(plan.gpu), ", and GPU ",
                  entry.key.device, " is current"});
  return {reason::foreign_plan, text({entry.name, " cannot launch with this plan:\n", origin,
                                      ".\nPlan this kernel while this GPU is current."})};
}

/// That shape as work. A plan's fields are open to change, so it is checked like any other.
inline work work_of(const launch_plan& plan) {
  const work shape =
      exact(plan.grid, plan.block).shared(static_cast<std::int64_t>(plan.shared_bytes));
  return work_access::with_modes(shape.named(plan.name), plan.modes);
}

inline status submit_plan(any_kernel kernel, const launch_plan& plan, cudaStream_t stream,
                          launch_arguments arguments) {
  status failure;
  kernel_entry* const entry = kernel.find(nullptr, failure);
  if (entry == nullptr) return failure;
  if (!(plan.owner == entry->key)) return foreign_plan(*entry, plan);
  return submit_to(*entry, request_of(work_of(plan)), stream, arguments);
}

/// A launch's second argument.
class work_or_plan {
 public:
  work_or_plan(const work& what) : work_(&what) {}
  work_or_plan(const launch_plan& plan) : plan_(&plan) {}

  template <class Other>
  work_or_plan(const Other& /*other*/) {
    static_assert(sizeof(Other) == 0,
                  "launchfit: the second argument is a work, such as cover(n), or a launch_plan");
  }

  const char* given_name() const {
    return work_ != nullptr ? request_of(*work_).name : plan_->name;
  }

  status submit(any_kernel kernel, cudaStream_t stream, launch_arguments arguments) const {
    return work_ != nullptr ? submit_work(kernel, *work_, stream, arguments)
                            : submit_plan(kernel, *plan_, stream, arguments);
  }

 private:
  const work* work_ = nullptr;
  const launch_plan* plan_ = nullptr;
};

LAUNCHFIT_COLD inline status refuse_argument(const void* kernel, const char* name,
                                             const lossy_argument& lossy) {
  status ignored;
  const kernel_entry* const entry =
      name == nullptr ? find_compiled_kernel(kernel, name, ignored) : nullptr;
  const std::string who = name != nullptr    ? name
                          : entry != nullptr ? entry->name
                                             : name_by_address(kernel);
  return {reason::invalid_argument, text({who, " cannot launch:\n", lossy.describe(),
                                          "\nWiden the parameter, or split the work."})};
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
