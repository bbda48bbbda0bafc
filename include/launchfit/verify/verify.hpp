// Runs a kernel in each trial's shape, and compares the results.
#pragma once

#include <launchfit/runtime/launch.hpp>
#include <launchfit/runtime/plan.hpp>
#include <launchfit/verify/advice.hpp>

LAUNCHFIT_BEGIN_NAMESPACE

/// The second argument of `verify`: a `work`, or what `against` returns.
class work_to_verify {
 public:
  work_to_verify(const work& what) : what_(what), original_(what) {}
  work_to_verify(work what, work original)
      : what_(std::move(what)), original_(std::move(original)), has_original_(true) {}

  const work& what() const { return what_; }
  /// Null if there is none.
  const work* original() const { return has_original_ ? &original_ : nullptr; }

 private:
  work what_;
  work original_;
  bool has_original_ = false;
};

/// Holds each shape of `what` to the result of the `original` launch, such as exact(grid, block).
LAUNCHFIT_NODISCARD inline work_to_verify against(const work& what, const work& original) {
  return {what, original};
}

namespace detail {
LAUNCHFIT_BEGIN_MODE

inline status check_buffers(const std::vector<buffer>& buffers) {
  const auto refuse = [](std::size_t index, const char* problem) {
    return status(reason::invalid_argument,
                  text({"verify: buffer ", index + 1, " ", problem, "."}));
  };
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const buffer_facts& facts = facts_of(buffers[i]);
    if (facts.data == nullptr) return refuse(i, "is null");
    if (facts.count <= 0 || facts.count > (std::int64_t{1} << 40))
      return refuse(i, "must have 1 to 2^40 elements");
    // NOLINTNEXTLINE(readability-simplify-boolean-expr)
    if (!(facts.relative >= 0 && facts.absolute >= 0))
      return refuse(i, "has a tolerance that is negative or NaN");
    for (std::size_t other = 0; other < buffers.size(); ++other) {
      if (other != i && guarded_buffer(facts_of(buffers[other]), other + 1).holds(facts.data)) {
        return refuse(i, "overlaps another; list each piece of memory once");
      }
    }
  }
  return {};
}

/// `reference` is the shape whose result was expected.
inline status wrong_in(const launch_plan& plan, const launch_plan& reference, const char* name,
                       const device_limits& gpu, const finding& found, const std::string& advice) {
  const bool compared = found.kind == finding::different;
  return {reason::wrong_work,
          text({name, " is wrong as ", shape_text(plan.grid, plan.block), " on ", describe(gpu),
                ":\n", found.detail.message(),
                compared ? " as with " + shape_text(reference.grid, reference.block) : "",
                found.kind == finding::fault ? ", which ends this process's use of the GPU" : "",
                ".\n", advice}),
          found.detail.cuda_error()};
}

/// `original` may be null.
inline result<int> run_trials(const kernel_entry& entry, const launch_request& request,
                              const launch_plan* original, const live_answers& driver,
                              sandbox& box) {
  std::vector<std::pair<trial::kind_type, launch_plan>> plans;
  if (original != nullptr) plans.emplace_back(trial::original, *original);
  for (const trial& next : trials_for(entry.fit, request, &driver)) {
    const launch_plan plan = make_live_plan(entry, request, next.shape);
    // There may be no room for spare blocks.
    if (!choose_shape(entry.fit, request_of(work_of(plan)), &driver).refused)
      plans.emplace_back(next.kind, plan);
  }

  const char* const name = kernel_name(entry.fit, request);
  int runs = 0;
  dims passed;
  for (const auto& next : plans) {
    const finding found = box.run(work_of(next.second));
    if (found.kind == finding::not_run) return found.detail;
    if (found.kind != finding::same) {
      return wrong_in(next.second, plans.front().second, name, entry.fit.gpu, found,
                      advice_for(request, next.first, found.kind, passed,
                                 original != nullptr ? &original->block : nullptr));
    }
    passed = next.second.block;
    if (++runs == 1 && !box.changed_any()) break;
  }
  if (runs > 1) return runs;
  return status(reason::invalid_argument,
                text({"verify: ", name,
                      " changed none of the buffers, so there is nothing to compare.\n"
                      "List its outputs, and start them with something other than the result."}));
}

inline result<launch_plan> plan_to_verify(any_kernel kernel, const work& what,
                                          cudaStream_t stream) {
  result<launch_plan> plan = try_plan(kernel, what, stream);
  if (!plan.ok() || !plan->empty()) return plan;
  return status(reason::invalid_argument, "verify: the work has no items.");
}

inline result<int> verify_work(any_kernel kernel, const work_to_verify& claim,
                               const std::vector<buffer>& buffers, cudaStream_t stream,
                               const sized_arguments& arguments) {
  const launch_request& request = request_of(claim.what());
  if (arguments.given.lossy != nullptr)
    return refuse_argument(kernel, request.name, *arguments.given.lossy);
  status outcome = check_buffers(buffers);
  if (outcome.ok()) outcome = status(plan_to_verify(kernel, claim.what(), stream));
  if (!outcome.ok()) return outcome;
  launch_plan original;
  if (claim.original() != nullptr) {
    const result<launch_plan> plan = plan_to_verify(kernel, *claim.original(), stream);
    if (!plan.ok()) {
      return status(plan.code(),
                    "The original launch cannot be the reference here.\n" + plan.message(),
                    plan.cuda_error());
    }
    original = *plan;
  }
  if (is_capturing(stream))
    return status(reason::invalid_argument, "verify: the stream is being captured.");
  kernel_entry* const entry = find_kernel(kernel, nullptr, outcome);
  if (entry == nullptr) return outcome;

  sandbox box(kernel, buffers, stream, arguments);
  outcome = box.set_up();
  if (!outcome.ok()) return outcome;
  // NOLINTNEXTLINE(misc-const-correctness)
  result<int> runs = run_trials(*entry, request, claim.original() != nullptr ? &original : nullptr,
                                live_answers(*entry, stream), box);
  outcome = box.reset();
  return runs.ok() && !outcome.ok() ? result<int>(outcome) : runs;
}

LAUNCHFIT_END_MODE
}  // namespace detail

LAUNCHFIT_BEGIN_MODE

/// Runs the kernel in every shape that `what` permits and the GPU can launch, and compares what it
/// leaves in `buffers`. Returns the number of trials. The buffers end as they began.
template <class... Parameters>
LAUNCHFIT_NODISCARD result<int> try_verify(void (*kernel)(Parameters...),
                                           const work_to_verify& what,
                                           const std::vector<buffer>& buffers, cudaStream_t stream,
                                           argument<Parameters>... arguments) {
  return detail::verify_work(
      kernel, what, buffers, detail::explicit_stream(stream),
      {detail::argument_list<sizeof...(Parameters)>(arguments...), {sizeof(Parameters)...}});
}

/// For an untyped kernel, whose buffers stay where they are and so have no guards.
LAUNCHFIT_NODISCARD inline result<int> try_verify(any_kernel kernel, const work_to_verify& what,
                                                  const std::vector<buffer>& buffers,
                                                  cudaStream_t stream, void** arguments) {
  return detail::verify_work(kernel, what, buffers, detail::explicit_stream(stream),
                             {{arguments}, {}});
}

LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(result<int>, try_verify, const work_to_verify&,
                                  const std::vector<buffer>&, cudaStream_t)
LAUNCHFIT_EXPLAIN_OTHER_CALLS(try_verify, "work, buffers, stream, arguments...")

#if LAUNCHFIT_HAS_EXCEPTIONS
/// As try_verify(), but it throws an `error`.
template <class... Parameters>
int verify(void (*kernel)(Parameters...), const work_to_verify& what,
           const std::vector<buffer>& buffers, cudaStream_t stream,
           argument<Parameters>... arguments) {
  return detail::verify_work(
             kernel, what, buffers, detail::explicit_stream(stream),
             {detail::argument_list<sizeof...(Parameters)>(arguments...), {sizeof(Parameters)...}})
      .value_or_throw();
}

/// The same, for an untyped kernel.
inline int verify(any_kernel kernel, const work_to_verify& what, const std::vector<buffer>& buffers,
                  cudaStream_t stream, void** arguments) {
  return try_verify(kernel, what, buffers, stream, arguments).value_or_throw();
}

LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(int, verify, const work_to_verify&, const std::vector<buffer>&,
                                  cudaStream_t)
LAUNCHFIT_EXPLAIN_OTHER_CALLS(verify, "work, buffers, stream, arguments...")
#endif

LAUNCHFIT_END_MODE
LAUNCHFIT_END_NAMESPACE
