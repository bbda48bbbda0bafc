// Hands a launch to the driver. Nothing here is a template, so all kernels share one copy.
#pragma once

#include <launchfit/runtime/arguments.hpp>
#include <launchfit/runtime/plan.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// cudaDeviceReset, or the program's own cudaFuncSetAttribute, can lower a limit that we cached.
/// Asking before each launch would cost 230 ns, so this asks after a failure.
LAUNCHFIT_COLD inline bool restore_shared_limit(kernel_entry& entry, std::int64_t bytes) {
  cudaFuncAttributes attributes{};
  if (cudaFuncGetAttributes(&attributes, entry.key.kernel) != cudaSuccess) return false;
  return attributes.maxDynamicSharedSizeBytes >= bytes || raise_shared_limit(entry) == cudaSuccess;
}

LAUNCHFIT_COLD inline status rejected_launch(const kernel_entry& entry, const request& work,
                                             dims grid, dims block, cudaError_t code) {
  return launch_failure(text({kernel_name(entry.fit, work), " did not launch as ", grid,
                              " blocks of ", block, " threads on ", describe(entry.fit.gpu)}),
                        code);
}

LAUNCHFIT_FLATTEN inline status submit_to(kernel_entry& entry, const request& work,
                                          cudaStream_t stream, void** arguments) {
  status outcome;
  const decision shape = decide(entry.fit, work);
  if (!prepare(entry, work, shape, outcome) || work.empty()) return outcome;

  const pending_error_guard guarded;
  const auto enqueue = [&] {
    return cudaLaunchKernel(entry.key.kernel, shape.grid, shape.block, arguments,
                            static_cast<std::size_t>(shape.shared_bytes), stream);
  };
  cudaError_t code = enqueue();
  if (code == cudaSuccess) return outcome;

  if (code == cudaErrorInvalidValue && shape.shared_bytes > 0 &&
      restore_shared_limit(entry, shape.shared_bytes)) {
    guarded(code);
    code = enqueue();  // The same shape: a launch never falls back to another.
  }
  if (guarded(code) != cudaSuccess)
    outcome = rejected_launch(entry, work, shape.grid, shape.block, code);
  return outcome;
}

inline status submit_work(const void* kernel, const work& what, cudaStream_t stream,
                          void** arguments) {
  const request& work = request_of(what);
  status failure;
  if (work.empty() && work.mistake == nullptr) return failure;
  kernel_entry* const entry = find_kernel(kernel, work.name, failure);
  if (entry == nullptr) return failure;
  return submit_to(*entry, work, stream, arguments);
}

LAUNCHFIT_COLD inline status foreign_plan(const kernel_entry& entry, const launch_plan& plan) {
  const plan_owner& owner = plan.owner;
  const std::string origin =
      owner.kernel == nullptr ? "it was not made for a kernel on a live GPU"
      : owner.kernel != entry.key.kernel
          ? text({"it was made for another kernel, ", plan.name})
          : text({"it was made for GPU ", owner.device, ", ", describe(plan.gpu), ", and GPU ",
                  entry.key.device, " is current"});
  return {reason::foreign_plan, text({entry.name, " cannot launch with this plan:\n", origin,
                                      ".\nPlan this kernel while this GPU is current."})};
}

inline status submit_plan(const void* kernel, const launch_plan& plan, cudaStream_t stream,
                          void** arguments) {
  status failure;
  kernel_entry* const entry = find_kernel(kernel, nullptr, failure);
  if (entry == nullptr) return failure;
  if (plan.owner.kernel != kernel || plan.owner.device != entry->key.device) {
    return foreign_plan(*entry, plan);
  }
  // A plan's fields are open to change, so its shape is checked like any other.
  const work shape = exact(plan.grid, plan.block)
                         .shared(static_cast<std::int64_t>(plan.shared_bytes))
                         .named(plan.name);
  return submit_to(*entry, request_of(shape), stream, arguments);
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

  status submit(const void* kernel, cudaStream_t stream, void** arguments) const {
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
  const kernel_entry* const entry = name == nullptr ? find_kernel(kernel, name, ignored) : nullptr;
  const std::string who = name != nullptr    ? name
                          : entry != nullptr ? entry->name
                                             : name_by_address(kernel);
  return {reason::invalid_argument, text({who, " cannot launch:\n", lossy.describe(),
                                          "\nWiden the parameter, or split the work."})};
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
