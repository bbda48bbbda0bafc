// Times the shapes that a work permits, and stores the fastest for later launches.
#pragma once

#include <launchfit/launchfit.hpp>
#include <launchfit/tuning/candidates.hpp>
#include <launchfit/tuning/contest.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

/// Adds each of the kernel's shapes to the field. It adds none if the kernel does not fit.
inline status enter_shapes(any_kernel kernel, const request& work, int index, cudaStream_t stream,
                           std::vector<contestant>& field) {
  status failure;
  kernel_entry* const entry = kernel.find(work.name, failure);
  if (entry == nullptr) return failure.code() == reason::no_kernel_code ? status() : failure;
  if (work.mistake != nullptr) return refusal(entry->fit, work, decide(entry->fit, work));
  if (work.empty()) return {reason::invalid_argument, "tune: the work has no items."};
  if (work.name == nullptr && entry->name == name_by_address(entry->key.kernel)) {
    return {reason::invalid_argument,
            "tune: before CUDA 12.3 the runtime cannot name a kernel.\nGive its work .named()."};
  }

  const live_capacity capacity(*entry, stream);
  tuning_record record{hash_of(*entry, work), key_of(entry->fit, work), {}};
  for (const candidate& each : candidates_for(entry->fit, work, &capacity)) {
    if (!prepare(*entry, work, each.shape, failure)) return failure;
    field.push_back({index, make_live_plan(*entry, work, each.shape), {}});
    record.choice = each.choice;
    if (leaves_a_choice(work)) field.back().records.push_back(record);
  }
  return {};
}

inline result<tuning_result> tune_work(any_kernel kernel, const work& what,
                                       const tuning_options& options, cudaStream_t stream,
                                       launch_arguments arguments) {
  std::vector<contestant> field;
  status outcome = prepare_contest(options, stream);
  if (outcome.ok()) outcome = enter_shapes(kernel, request_of(what), 0, stream, field);
  if (!outcome.ok()) return outcome;
  if (field.empty()) return status(try_plan(kernel, what, stream));
  return hold_contest(
      field,
      [&](const contestant& next) { return submit_plan(kernel, next.plan, stream, arguments); },
      options, stream);
}

template <class... Arguments>
result<tuning_result> tune_arguments(kernel_handle kernel, const work& what,
                                     const tuning_options& options, cudaStream_t stream,
                                     Arguments&... arguments) {
  argument_list<sizeof...(Arguments)> list{arguments...};
  if (list.lossy.position != 0)
    return refuse_argument(kernel.address(), request_of(what).name, list.lossy);
  return tune_work(kernel, what, options, stream, list.erased());
}

template <class Kernel, class Variants, class Run>
result<tuning_result> tune_list(const Variants& variants, const tuning_options& options,
                                cudaStream_t stream, Run& run) {
  std::vector<contestant> field;
  std::vector<Kernel> kernels;
  status outcome = prepare_contest(options, stream);
  for (const kernel_variant<Kernel>& each : variants) {
    const auto index = static_cast<int>(kernels.size());
    if (outcome.ok())
      outcome = enter_shapes(each.kernel, request_of(each.what), index, stream, field);
    kernels.push_back(each.kernel);
  }
  if (!outcome.ok()) return outcome;
  if (field.empty()) return no_variant_fits(variants, stream);

  tuning_record record{hash_of_list(variants), key_of_list(variants), {}};
  for (contestant& each : field) {
    record.choice.variant = each.index;
    each.records.push_back(record);
  }
  const auto run_one = [&](const contestant& next) -> status {
    const Kernel kernel = kernels[static_cast<std::size_t>(next.index)];
    return run(variant_choice<Kernel>{next.index, kernel, next.plan});
  };
  return hold_contest(field, run_one, options, stream);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail

LAUNCHFIT_BEGIN_RUNTIME

/// Runs the kernel many times, in the shapes that `what` permits and the GPU can launch, and stores
/// the fastest in the tuning file. It waits for the stream.
template <class... Parameters>
LAUNCHFIT_NODISCARD result<tuning_result> try_tune(void (*kernel)(Parameters...), const work& what,
                                                   const tuning_options& options,
                                                   cudaStream_t stream,
                                                   detail::argument<Parameters>... arguments) {
  return detail::tune_arguments(kernel, what, options, stream, arguments...);
}

/// For an untyped kernel.
LAUNCHFIT_NODISCARD inline result<tuning_result> try_tune(detail::any_kernel kernel,
                                                          const work& what,
                                                          const tuning_options& options,
                                                          cudaStream_t stream,
                                                          void** arguments = nullptr) {
  return detail::tune_work(kernel, what, options, stream, {arguments});
}

template <class... Parameters, class... Arguments,
          class Mismatch = detail::mismatch<detail::type_list<Parameters...>, Arguments...>>
result<tuning_result> try_tune(void (*)(Parameters...), const work&, const tuning_options&,
                               cudaStream_t, Arguments&&...) {
  detail::report_mismatch<Mismatch>();
  return tuning_result();
}

/// For a list that `first_fit` takes, which will then return the winner. `run(choice)` launches
/// that `variant_choice` in `stream`, and returns a status.
template <class Variants, class Run, class Kernel = detail::kernel_of<Variants>>
LAUNCHFIT_NODISCARD result<tuning_result> try_tune(const Variants& variants,
                                                   const tuning_options& options,
                                                   cudaStream_t stream, Run run) {
  return detail::tune_list<Kernel>(variants, options, stream, run);
}

#if LAUNCHFIT_HAS_EXCEPTIONS
template <class... Parameters>
tuning_result tune(void (*kernel)(Parameters...), const work& what, const tuning_options& options,
                   cudaStream_t stream, detail::argument<Parameters>... arguments) {
  return detail::value_or_throw(
      detail::tune_arguments(kernel, what, options, stream, arguments...));
}

inline tuning_result tune(detail::any_kernel kernel, const work& what,
                          const tuning_options& options, cudaStream_t stream,
                          void** arguments = nullptr) {
  return detail::value_or_throw(try_tune(kernel, what, options, stream, arguments));
}

template <class... Parameters, class... Arguments,
          class Mismatch = detail::mismatch<detail::type_list<Parameters...>, Arguments...>>
tuning_result tune(void (*)(Parameters...), const work&, const tuning_options&, cudaStream_t,
                   Arguments&&...) {
  detail::report_mismatch<Mismatch>();
  return {};
}

template <class Variants, class Run, class = detail::kernel_of<Variants>>
tuning_result tune(const Variants& variants, const tuning_options& options, cudaStream_t stream,
                   Run run) {
  return detail::value_or_throw(try_tune(variants, options, stream, run));
}
#endif

LAUNCHFIT_END_RUNTIME
LAUNCHFIT_END_NAMESPACE
