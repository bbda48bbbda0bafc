// For a user's tests: checks that a kernel is right in every shape that its work permits.
#pragma once

#include <launchfit/launchfit.hpp>
#include <launchfit/tuning/sandbox.hpp>
#include <launchfit/tuning/trials.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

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
      if (other != i && guarded_buffer(facts_of(buffers[other])).holds(facts.data)) {
        return refuse(i, "overlaps another; list each piece of memory once");
      }
    }
  }
  return {};
}

/// `passed` is the last block that gave the first one's result.
inline std::string advice_for(const request& work, trial::kind_type tried, finding::kind_type found,
                              dims passed) {
  const bool may_lack_bounds = work.counts_items_on(0) && found != finding::different;
  switch (tried) {
    case trial::first:
      return may_lack_bounds ? "It may lack a bounds check: add one, or declare exact(). If it "
                               "assumes its block size, pin that with .block()."
                             : "If it assumes its block size, pin that with .block(). Otherwise "
                               "check the buffers' counts.";
    case trial::repeat:
      return "That is the same shape twice, so it has a race, or writes memory that is not listed, "
             "or needs a wider within().";
    case trial::spare_blocks:
      return "That grid has more threads than items, so it lacks a bounds check: add one, or "
             "declare exact().";
    case trial::larger_block:
      return text({"If a shared array is sized for ", passed.count(),
                   " threads, declare .max_block(", passed.count(),
                   // NOLINTNEXTLINE(bugprone-suspicious-missing-comma)
                   "), or size it with .shared_per_thread(). If it assumes one block size, pin "
                   "that with .block()."});
    case trial::other_layout:
      return text({"As many threads worked as ", passed,
                   ", so it assumes the block's layout: declare .block_x() or .block()."});
    case trial::warp_multiple:
      return "It needs a power of two, as a halving reduction does: drop .any_warp_multiple().";
    case trial::small_grid: break;
  }
  return "It needs a thread per item, as a loop that advances a pointer does: declare cover(), not "
         "strided().";
}

inline result<int> run_trials(kernel_entry& entry, const request& work, cudaStream_t stream,
                              sandbox& box) {
  const live_capacity capacity(entry, stream);
  const std::vector<trial> trials = trials_for(entry.fit, work, &capacity);
  int runs = 0;
  dims passed;
  for (const trial& next : trials) {
    const launchfit::work shape = work_of(make_live_plan(entry, work, next.shape));
    if (decide(entry.fit, request_of(shape), &capacity).refused)
      continue;  // No room for spare blocks.

    const finding found = box.run(shape);
    if (found.kind == finding::not_run) return found.detail;
    if (found.kind != finding::same) {
      return status(
          reason::wrong_work,
          text(
              {kernel_name(entry.fit, work), " is wrong as ",
               shape_text(next.shape.grid, next.shape.block), " on ", describe(entry.fit.gpu),
               ":\n", found.detail.message(),
               found.kind == finding::different
                   ? " as with " + shape_text(trials.front().shape.grid, trials.front().shape.block)
                   : "",
               found.kind == finding::fault ? ", which ends this process's use of the GPU" : "",
               ".\n", advice_for(work, next.kind, found.kind, passed)}),
          found.detail.cuda_error());
    }
    passed = next.shape.block;
    if (++runs == 1 && !box.changed_any()) break;
  }
  if (runs > 1) return runs;
  return status(reason::invalid_argument,
                text({"verify: ", kernel_name(entry.fit, work),
                      " changed none of the buffers, so there is nothing to compare.\n"
                      "List its outputs, and start them with something other than the result."}));
}

inline result<int> verify_work(any_kernel kernel, const work& what,
                               const std::vector<buffer>& buffers, cudaStream_t stream,
                               launch_arguments arguments) {
  status outcome = check_buffers(buffers);
  if (!outcome.ok()) return outcome;
  const result<launch_plan> plan = try_plan(kernel, what, stream);
  if (!plan.ok()) return status(plan);
  if (plan->empty() || is_capturing(stream)) {
    return status(reason::invalid_argument, plan->empty()
                                                ? "verify: the work has no items."
                                                : "verify: the stream is being captured.");
  }
  kernel_entry* const entry = kernel.find(nullptr, outcome);
  if (entry == nullptr) return outcome;

  sandbox box(kernel, stream, arguments);
  outcome = box.set_up(buffers);
  if (!outcome.ok()) return outcome;
  // NOLINTNEXTLINE(misc-const-correctness)
  result<int> runs = run_trials(*entry, request_of(what), stream, box);
  outcome = box.reset();
  return runs.ok() && !outcome.ok() ? result<int>(outcome) : runs;
}

template <class... Arguments>
result<int> verify_arguments(kernel_handle kernel, const work& what,
                             const std::vector<buffer>& buffers, cudaStream_t stream,
                             Arguments&... arguments) {
  argument_list<sizeof...(Arguments)> list{arguments...};
  if (list.lossy.position != 0)
    return refuse_argument(kernel.address(), request_of(what).name, list.lossy);
  return verify_work(kernel, what, buffers, stream, list.erased());
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail

LAUNCHFIT_BEGIN_RUNTIME

/// Runs the kernel in every shape that `what` permits and the GPU can launch, and compares what it
/// leaves in `buffers`. Returns the number of runs. The buffers end as they began.
template <class... Parameters>
LAUNCHFIT_NODISCARD result<int> try_verify(void (*kernel)(Parameters...), const work& what,
                                           const std::vector<buffer>& buffers, cudaStream_t stream,
                                           detail::argument<Parameters>... arguments) {
  return detail::verify_arguments(kernel, what, buffers, stream, arguments...);
}

/// For an untyped kernel, whose buffers stay where they are and so have no guards.
LAUNCHFIT_NODISCARD inline result<int> try_verify(detail::any_kernel kernel, const work& what,
                                                  const std::vector<buffer>& buffers,
                                                  cudaStream_t stream, void** arguments) {
  return detail::verify_work(kernel, what, buffers, stream, {arguments});
}

template <class... Parameters, class... Arguments,
          class Mismatch = detail::mismatch<detail::type_list<Parameters...>, Arguments...>>
result<int> try_verify(void (*)(Parameters...), const work&, const std::vector<buffer>&,
                       cudaStream_t, Arguments&&...) {
  detail::report_mismatch<Mismatch>();
  return 0;
}

#if LAUNCHFIT_HAS_EXCEPTIONS
template <class... Parameters>
int verify(void (*kernel)(Parameters...), const work& what, const std::vector<buffer>& buffers,
           cudaStream_t stream, detail::argument<Parameters>... arguments) {
  return detail::value_or_throw(
      detail::verify_arguments(kernel, what, buffers, stream, arguments...));
}

inline int verify(detail::any_kernel kernel, const work& what, const std::vector<buffer>& buffers,
                  cudaStream_t stream, void** arguments) {
  return detail::value_or_throw(try_verify(kernel, what, buffers, stream, arguments));
}

template <class... Parameters, class... Arguments,
          class Mismatch = detail::mismatch<detail::type_list<Parameters...>, Arguments...>>
int verify(void (*)(Parameters...), const work&, const std::vector<buffer>&, cudaStream_t,
           Arguments&&...) {
  detail::report_mismatch<Mismatch>();
  return 0;
}
#endif

LAUNCHFIT_END_RUNTIME
LAUNCHFIT_END_NAMESPACE
