// A launch, from the call to the driver:
//
//   submit       finds what is known of the kernel on this GPU     kernel_cache.hpp
//   shape_for    has the planner choose a grid and a block         planner/choose.hpp
//   prepare      words a refusal, or opts in to shared memory
//   enqueue      calls CUDA                                        kernel_calls.hpp
//
// A plan takes the same steps but the last, and first_fit takes them for each variant in turn.
#pragma once

#include <launchfit/planner/plan.hpp>
#include <launchfit/runtime/boundary.hpp>
#include <launchfit/runtime/checked_launch.hpp>
#include <launchfit/runtime/cuda_own_error.hpp>
#include <launchfit/runtime/driver_answers.hpp>
#include <launchfit/runtime/failures.hpp>
#include <launchfit/runtime/log.hpp>
#include <launchfit/runtime/tuning_lookup.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

inline launch_plan make_live_plan(const kernel_entry& entry, const launch_request& request,
                                  const decision& shape) {
  return make_plan(entry.fit, request, shape, entry.key);
}

/// That shape as work. A plan's fields are open to change, so it is checked like any other.
inline work work_of(const launch_plan& plan) {
  const work shape =
      exact(plan.grid, plan.block).shared(static_cast<std::int64_t>(plan.shared_bytes));
  return work_access::with_modes(shape.named(plan.name), plan.modes);
}

/// Elsewhere a launch that CUDA rejects is tried again, but in a capture that would be too late.
LAUNCHFIT_NOINLINE inline void reread_if_capturing(kernel_entry*& entry, cudaStream_t stream) {
  if (is_capturing(stream)) reread_required_block(entry);
}

/// Before it refuses, it makes sure that `entry` still describes the kernel, and may replace it.
inline decision shape_for(kernel_entry*& entry, const launch_request& request,
                          cudaStream_t stream) {
  if (LAUNCHFIT_UNLIKELY(entry->is_loaded())) reread_if_capturing(entry, stream);
  for (;;) {
    const live_answers driver(*entry, stream);
    const tuning_entry* const tuned = entry->tuned ? find_tuned(*entry, request) : nullptr;
    const decision shape =
        choose_shape(entry->fit, request, &driver, tuned != nullptr ? &tuned->choice : nullptr);
    if (!shape.refused) {
      if (tuned != nullptr && !shape.is_tuned) warn_of_unusable(*tuned);
      return shape;
    }
    const bool may_be_outdated = entry->is_loaded() && entry->fit.kernel.required_block.x != 0;
    if (!may_be_outdated || !reread_required_block(entry)) return shape;
  }
}

/// The one copy of `shape_for` that plans and variants share. A launch has its own, in line.
LAUNCHFIT_FLATTEN inline decision planned_shape(kernel_entry*& entry, const launch_request& request,
                                                cudaStream_t stream) {
  return shape_for(entry, request, stream);
}

LAUNCHFIT_NOINLINE inline bool prepare_in_full(kernel_entry& entry, const launch_request& request,
                                               const decision& shape, status& failure) {
  if (shape.refused) {
    failure = refusal(entry.fit, request, shape);
    return false;
  }
  if (const char* const problem = problem_with_attributes(request.modes)) {
    failure = unusable_attributes(entry, request, problem);
    return false;
  }
  const cudaError_t code = allow_shared(entry, shape.shared_bytes);
  if (code != cudaSuccess) {
    failure = opt_in_failure(entry, request, shape.shared_bytes, code);
    return false;
  }
  if (entry.logged) log_plan(make_live_plan(entry, request, shape));
  return true;
}

/// Makes the driver ready for a shape, or sets `failure`. Plans pass through here as launches do,
/// so a plan's shape also works in <<<>>>.
inline bool prepare(kernel_entry& entry, const launch_request& request, const decision& shape,
                    status& failure) {
  const bool is_ready = request.plain && !shape.refused && !entry.logged;
  return LAUNCHFIT_LIKELY(is_ready) || prepare_in_full(entry, request, shape, failure);
}

inline launch_config config_of(const kernel_entry& entry, const launch_request& request,
                               const decision& shape, cudaStream_t stream) {
  launch_config config{shape.grid, shape.block, static_cast<std::size_t>(shape.shared_bytes),
                       stream, request.modes};
  if (LAUNCHFIT_UNLIKELY(entry.grid_counts_clusters)) {
    const dims& cluster = entry.fit.kernel.cluster;
    config.grid = {shape.grid.x / cluster.x, shape.grid.y / cluster.y, shape.grid.z / cluster.z};
  }
  return config;
}

/// cudaDeviceReset, or the program's own cudaFuncSetAttribute, can lower a limit that we cached.
/// Asking before each launch would cost 230 ns, so this asks after a failure, and tries once more.
/// A failure would end a capture, so there a launch that needs the opt-in asks first.
LAUNCHFIT_NOINLINE inline cudaError_t enqueue_with_shared(kernel_entry& entry,
                                                          const launch_config& config,
                                                          void** arguments) {
  const std::int64_t by_default =
      entry.fit.gpu.shared_bytes_per_block - entry.fit.kernel.static_shared;
  if (static_cast<std::int64_t>(config.shared_bytes) > by_default && is_capturing(config.stream))
    restore_shared_limit(entry, config.shared_bytes);

  const pending_error_guard guarded;
  const cudaError_t code = guarded(entry.calls.launch(entry.key.kernel, config, arguments));
  if (code != cudaErrorInvalidValue || !restore_shared_limit(entry, config.shared_bytes))
    return code;
  return guarded(entry.calls.launch(entry.key.kernel, config, arguments));
}

inline cudaError_t enqueue(kernel_entry& entry, const launch_config& config, void** arguments) {
  if (LAUNCHFIT_UNLIKELY(config.shared_bytes != 0))
    return enqueue_with_shared(entry, config, arguments);
  return pending_error_guard::unconditional()(
      entry.calls.launch(entry.key.kernel, config, arguments));
}

/// Under LAUNCHFIT_LEARN, lends a launch to the search in tuning/learning.hpp, which defines this.
/// Returns whether it launched. If not, nothing has run, and the usual launch follows.
bool launch_on_trial(kernel_entry& entry, const launch_request& request,
                     const decision& policy_shape, cudaStream_t stream, void** arguments);

// NOLINTNEXTLINE(misc-no-recursion): once, unless the kernel is replaced again meanwhile.
LAUNCHFIT_FLATTEN inline status submit_to(kernel_entry* entry, const launch_request& request,
                                          cudaStream_t stream, const launch_arguments& arguments) {
  status outcome;
  const decision shape = shape_for(entry, request, stream);
  if (LAUNCHFIT_UNLIKELY(entry->learns && !shape.is_tuned) &&
      launch_on_trial(*entry, request, shape, stream, arguments.addresses)) {
    return outcome;
  }
  if (!prepare(*entry, request, shape, outcome)) return outcome;
  if (LAUNCHFIT_UNLIKELY(shape.grid.x == 0)) return outcome;  // A plan of no work.
  if (entry->checked && !check_before_launch(*entry, request, stream, arguments, outcome))
    return outcome;

  const cudaError_t code =
      enqueue(*entry, config_of(*entry, request, shape, stream), arguments.addresses);
  if (code == cudaSuccess) {
    if (entry->checked) check_after_launch(*entry, request, shape, stream, outcome);
  } else if (code == cudaErrorInvalidValue && reread_required_block(entry)) {
    outcome = submit_to(entry, request, stream, arguments);
  } else {
    outcome = rejection(*entry, request, shape, code);
  }
  return outcome;
}

LAUNCHFIT_NOINLINE inline status submit_plan(any_kernel kernel, const launch_plan& plan,
                                             cudaStream_t stream,
                                             const launch_arguments& arguments) {
  status failure;
  kernel_entry* const entry = find_kernel(kernel, nullptr, failure);
  if (entry == nullptr) return failure;
  if (!(plan.owner == entry->key)) return foreign_plan(*entry, plan);
  return submit_to(entry, request_of(work_of(plan)), stream, arguments);
}

/// The first variant that fits, from the one at `start` on. If none does, -1 and no `failure`.
inline int first_that_fits(const variant_list& variants, int start, cudaStream_t stream,
                           launch_plan& plan, status& failure) {
  for (int index = start; index < variants.size(); ++index) {
    const launch_request& request = variants[index].request;
    kernel_entry* entry = find_kernel(variants[index].kernel, request.name, failure);
    if (failure.code() == reason::no_kernel_code) failure = {};
    if (!failure.ok()) return -1;
    if (entry == nullptr) continue;

    const decision shape = planned_shape(entry, request, stream);
    if (shape.refused && shape.refused.kind != obstacle::mistake) continue;
    if (!prepare(*entry, request, shape, failure)) return -1;
    plan = make_live_plan(*entry, request, shape);
    return index;
  }
  return -1;
}

/// Runs only once every variant has failed, so that passing one over builds no message.
LAUNCHFIT_COLD inline status no_variant_fits(const variant_list& variants, cudaStream_t stream) {
  std::string message = variants.size() == 0 ? "first_fit has no variants." : "No variant fits.";
  for (int index = 0; index < variants.size(); ++index) {
    const launch_request& request = variants[index].request;
    status why;
    kernel_entry* entry = find_kernel(variants[index].kernel, request.name, why);
    if (entry != nullptr) {
      const decision shape = planned_shape(entry, request, stream);
      why = refusal(entry->fit, request, shape);
    }
    append(message, {"\nVariant ", index, ": ", why.message()});
  }
  return {reason::no_variant, std::move(message)};
}

#ifdef LAUNCHFIT_DEFINE_API
LAUNCHFIT_API status submit(any_kernel kernel, work_or_plan shape, cudaStream_t stream,
                            const launch_arguments& arguments) {
  if (arguments.lossy != nullptr) {
    const launch_plan* const plan = shape.as_plan();
    const char* const name = plan != nullptr ? plan->name : request_of(*shape.as_work()).name;
    return refuse_argument(kernel, name, *arguments.lossy);
  }
  if (LAUNCHFIT_UNLIKELY(shape.as_plan() != nullptr))
    return submit_plan(kernel, *shape.as_plan(), stream, arguments);

  const launch_request& request = request_of(*shape.as_work());
  status failure;
  if (LAUNCHFIT_UNLIKELY(!request.plain) && request.empty() && request.mistake == nullptr)
    return failure;
  kernel_entry* const entry = find_kernel(kernel, request.name, failure);
  if (entry == nullptr) return failure;
  return submit_to(entry, request, stream, arguments);
}

LAUNCHFIT_API void submit_as_cuda_would(const void* kernel, const work& what, cudaStream_t stream,
                                        const launch_arguments& arguments) {
  const status outcome = submit(kernel, what, stream, arguments);
  if (LAUNCHFIT_UNLIKELY(!outcome.ok() || request_of(what).empty()))
    leave_to_cuda(outcome, kernel, request_of(what), stream, arguments.addresses);
}

LAUNCHFIT_API launch_plan plan_launch(any_kernel kernel, const work& what, cudaStream_t stream,
                                      status& failure) {
  const launch_request& request = request_of(what);
  kernel_entry* entry = find_kernel(kernel, request.name, failure);
  if (entry == nullptr) return {};
  const decision shape = planned_shape(entry, request, stream);
  if (!prepare(*entry, request, shape, failure)) return {};
  return make_live_plan(*entry, request, shape);
}

LAUNCHFIT_API int choose_variant(const variant_list& variants, cudaStream_t stream,
                                 launch_plan& plan, status& failure) {
  if (const tuning_entry* const tuned = find_tuned_variant(variants)) {
    const int favourite = tuned->choice.variant;
    if (favourite >= 0 && first_that_fits(variants, favourite, stream, plan, failure) == favourite)
      return favourite;
    warn_of_unusable(*tuned);
    failure = {};
  }
  const int index = first_that_fits(variants, 0, stream, plan, failure);
  if (index < 0 && failure.ok()) failure = no_variant_fits(variants, stream);
  return index;
}

LAUNCHFIT_API result<int> largest_block_of(any_kernel kernel) {
  status failure;
  const kernel_entry* const entry = find_kernel(kernel, nullptr, failure);
  if (entry == nullptr) return failure;
  return largest_block(entry->fit);
}

LAUNCHFIT_API result<kernel_resources> resources_of(any_kernel kernel) {
  status failure;
  const kernel_entry* const entry = find_kernel(kernel, nullptr, failure);
  if (entry == nullptr) return failure;
  return entry->fit.kernel;
}

LAUNCHFIT_API result<const device_limits*> limits_of(const int* index) {
  const result<const device_entry*> found =
      index != nullptr ? find_device(*index) : find_current_device();
  if (!found.ok()) return status(found);
  return &found.value()->effective;
}
#endif

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
