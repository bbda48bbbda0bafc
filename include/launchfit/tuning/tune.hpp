// Times the shapes that a work permits, and stores the fastest for later launches.
#pragma once

#include <launchfit/launchfit.hpp>
#include <launchfit/tuning/candidates.hpp>
#include <launchfit/tuning/offline_search.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

/// Adds each of the kernel's shapes to the candidates. It adds none if the kernel does not fit.
inline status add_shapes(any_kernel kernel, const launch_request& request, int index,
                         cudaStream_t stream, std::vector<search_candidate>& candidates) {
  status failure;
  kernel_entry* const entry = find_kernel(kernel, request.name, failure);
  if (entry == nullptr) return failure.code() == reason::no_kernel_code ? status() : failure;
  if (request.mistake != nullptr)
    return refusal(entry->fit, request, choose_shape(entry->fit, request));
  if (request.empty()) return {reason::invalid_argument, "tune: the work has no items."};
  if (request.name == nullptr && !entry->has_symbol) {
    return {reason::invalid_argument,
            "tune: before CUDA 12.3 the runtime cannot name a kernel.\nGive its work .named()."};
  }

  const live_answers driver(*entry, stream);
  tuning_record record{hash_of(*entry, request), key_of(entry->fit, request), {}};
  for (const candidate& each : candidates_for(entry->fit, request, &driver)) {
    if (!prepare(*entry, request, each.shape, failure)) return failure;
    candidates.push_back({index, make_live_plan(*entry, request, each.shape), {}});
    record.choice = each.choice;
    if (leaves_a_choice(request)) candidates.back().records.push_back(record);
  }
  return {};
}

inline result<tuning_result> tune_work(any_kernel kernel, const work& what,
                                       const tuning_options& options, cudaStream_t stream,
                                       const launch_arguments& arguments) {
  if (arguments.lossy != nullptr)
    return refuse_argument(kernel, request_of(what).name, *arguments.lossy);
  std::vector<search_candidate> candidates;
  status outcome = prepare_search(options, stream);
  if (outcome.ok()) outcome = add_shapes(kernel, request_of(what), 0, stream, candidates);
  if (!outcome.ok()) return outcome;
  if (candidates.empty()) return status(try_plan(kernel, what, stream));
  return run_search(
      candidates,
      [&](const search_candidate& next) {
        return submit_plan(kernel, next.plan, stream, arguments);
      },
      options, stream);
}

template <class Kernel, class Variants, class Run>
result<tuning_result> tune_list(const Variants& variants, const tuning_options& options,
                                cudaStream_t stream, Run& run) {
  std::vector<search_candidate> candidates;
  std::vector<Kernel> kernels;
  status outcome = prepare_search(options, stream);
  for (const kernel_variant<Kernel>& each : variants) {
    const auto index = static_cast<int>(kernels.size());
    if (outcome.ok())
      outcome = add_shapes(each.kernel, request_of(each.what), index, stream, candidates);
    kernels.push_back(each.kernel);
  }
  if (!outcome.ok()) return outcome;
  const variant_list list(variants);
  if (candidates.empty()) return no_variant_fits(list, stream);

  tuning_record record{hash_of_list(list), key_of_list(list), {}};
  for (search_candidate& each : candidates) {
    record.choice.variant = each.index;
    each.records.push_back(record);
  }
  const auto run_one = [&](const search_candidate& next) -> status {
    const Kernel kernel = kernels[static_cast<std::size_t>(next.index)];
    return run(variant_choice<Kernel>{next.index, kernel, next.plan});
  };
  return run_search(candidates, run_one, options, stream);
}

LAUNCHFIT_END_MODE
}  // namespace detail

LAUNCHFIT_BEGIN_MODE

/// Runs the kernel many times, in the shapes that `what` permits and the GPU can launch, and stores
/// the fastest in the tuning file. It waits for the stream.
template <class... Parameters>
LAUNCHFIT_NODISCARD result<tuning_result> try_tune(void (*kernel)(Parameters...), const work& what,
                                                   const tuning_options& options,
                                                   cudaStream_t stream,
                                                   argument<Parameters>... arguments) {
  return detail::tune_work(kernel, what, options, detail::explicit_stream(stream),
                           detail::argument_list<sizeof...(Parameters)>(arguments...));
}

/// For an untyped kernel.
LAUNCHFIT_NODISCARD inline result<tuning_result> try_tune(any_kernel kernel, const work& what,
                                                          const tuning_options& options,
                                                          cudaStream_t stream,
                                                          void** arguments = nullptr) {
  return detail::tune_work(kernel, what, options, detail::explicit_stream(stream), {arguments});
}

LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(result<tuning_result>, try_tune, const work&,
                                  const tuning_options&, cudaStream_t)
LAUNCHFIT_EXPLAIN_OTHER_CALLS(try_tune, "work, options, stream, arguments...")

/// For a list that `first_fit` takes, which will then return the winner. `run(choice)` launches
/// that `variant_choice` in `stream`, and returns a status.
template <class Variants, class Run, class Kernel = kernel_of<Variants>>
LAUNCHFIT_NODISCARD result<tuning_result> try_tune(const Variants& variants,
                                                   const tuning_options& options,
                                                   cudaStream_t stream, Run run) {
  return detail::tune_list<Kernel>(variants, options, detail::explicit_stream(stream), run);
}

#if LAUNCHFIT_HAS_EXCEPTIONS
/// As try_tune(), but it throws an `error`.
template <class... Parameters>
tuning_result tune(void (*kernel)(Parameters...), const work& what, const tuning_options& options,
                   cudaStream_t stream, argument<Parameters>... arguments) {
  return detail::tune_work(kernel, what, options, detail::explicit_stream(stream),
                           detail::argument_list<sizeof...(Parameters)>(arguments...))
      .value_or_throw();
}

/// The same, for an untyped kernel.
inline tuning_result tune(any_kernel kernel, const work& what, const tuning_options& options,
                          cudaStream_t stream, void** arguments = nullptr) {
  return try_tune(kernel, what, options, stream, arguments).value_or_throw();
}

LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(tuning_result, tune, const work&, const tuning_options&,
                                  cudaStream_t)
LAUNCHFIT_EXPLAIN_OTHER_CALLS(tune, "work, options, stream, arguments...")

/// The same, for a list of variants.
template <class Variants, class Run, class = kernel_of<Variants>>
tuning_result tune(const Variants& variants, const tuning_options& options, cudaStream_t stream,
                   Run run) {
  return try_tune(variants, options, stream, run).value_or_throw();
}
#endif

LAUNCHFIT_END_MODE
LAUNCHFIT_END_NAMESPACE
