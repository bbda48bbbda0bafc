// For a user's tests: checks that a kernel is right in every shape that its work permits.
#pragma once

#include <launchfit/launchfit.hpp>
#include <launchfit/tuning/sandbox.hpp>
#include <launchfit/tuning/trials.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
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
      if (other != i && guarded_buffer(facts_of(buffers[other])).holds(facts.data)) {
        return refuse(i, "overlaps another; list each piece of memory once");
      }
    }
  }
  return {};
}

/// `passed` is the last block that gave the first one's result.
inline std::string advice_for(const launch_request& request, trial::kind_type tried,
                              finding::kind_type found, dims passed) {
  const bool may_lack_bounds = request.counts_items_on(0) && found != finding::different;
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
    case trial::smaller_split:
      return text(
          {"The same threads worked in blocks of ", passed,
           ", so it depends on its block: through shared memory, a barrier, or threadIdx or "
           "blockIdx on its own. Declare exact(), or split only the other axes."});
    case trial::small_grid: break;
  }
  return "It needs a thread per item, as a loop that advances a pointer does: declare cover(), not "
         "strided().";
}

inline result<int> run_trials(kernel_entry& entry, const launch_request& request,
                              cudaStream_t stream, sandbox& box) {
  const live_answers driver(entry, stream);
  const std::vector<trial> trials = trials_for(entry.fit, request, &driver);
  int runs = 0;
  dims passed;
  for (const trial& next : trials) {
    const launchfit::work shape = work_of(make_live_plan(entry, request, next.shape));
    if (choose_shape(entry.fit, request_of(shape), &driver).refused)
      continue;  // No room for spare blocks.

    const finding found = box.run(shape);
    if (found.kind == finding::not_run) return found.detail;
    if (found.kind != finding::same) {
      return status(
          reason::wrong_work,
          text(
              {kernel_name(entry.fit, request), " is wrong as ",
               shape_text(next.shape.grid, next.shape.block), " on ", describe(entry.fit.gpu),
               ":\n", found.detail.message(),
               found.kind == finding::different
                   ? " as with " + shape_text(trials.front().shape.grid, trials.front().shape.block)
                   : "",
               found.kind == finding::fault ? ", which ends this process's use of the GPU" : "",
               ".\n", advice_for(request, next.kind, found.kind, passed)}),
          found.detail.cuda_error());
    }
    passed = next.shape.block;
    if (++runs == 1 && !box.changed_any()) break;
  }
  if (runs > 1) return runs;
  return status(reason::invalid_argument,
                text({"verify: ", kernel_name(entry.fit, request),
                      " changed none of the buffers, so there is nothing to compare.\n"
                      "List its outputs, and start them with something other than the result."}));
}

inline result<int> verify_work(any_kernel kernel, const work& what,
                               const std::vector<buffer>& buffers, cudaStream_t stream,
                               const launch_arguments& arguments) {
  if (arguments.lossy != nullptr)
    return refuse_argument(kernel, request_of(what).name, *arguments.lossy);
  status outcome = check_buffers(buffers);
  if (!outcome.ok()) return outcome;
  const result<launch_plan> plan = try_plan(kernel, what, stream);
  if (!plan.ok()) return status(plan);
  if (plan->empty() || is_capturing(stream)) {
    return status(reason::invalid_argument, plan->empty()
                                                ? "verify: the work has no items."
                                                : "verify: the stream is being captured.");
  }
  kernel_entry* const entry = find_kernel(kernel, nullptr, outcome);
  if (entry == nullptr) return outcome;

  sandbox box(kernel, stream, arguments);
  outcome = box.set_up(buffers);
  if (!outcome.ok()) return outcome;
  // NOLINTNEXTLINE(misc-const-correctness)
  result<int> runs = run_trials(*entry, request_of(what), stream, box);
  outcome = box.reset();
  return runs.ok() && !outcome.ok() ? result<int>(outcome) : runs;
}

LAUNCHFIT_END_MODE
}  // namespace detail

LAUNCHFIT_BEGIN_MODE

/// Runs the kernel in every shape that `what` permits and the GPU can launch, and compares what it
/// leaves in `buffers`. Returns the number of runs. The buffers end as they began.
template <class... Parameters>
LAUNCHFIT_NODISCARD result<int> try_verify(void (*kernel)(Parameters...), const work& what,
                                           const std::vector<buffer>& buffers, cudaStream_t stream,
                                           argument<Parameters>... arguments) {
  return detail::verify_work(kernel, what, buffers, detail::explicit_stream(stream),
                             detail::argument_list<sizeof...(Parameters)>(arguments...));
}

/// For an untyped kernel, whose buffers stay where they are and so have no guards.
LAUNCHFIT_NODISCARD inline result<int> try_verify(any_kernel kernel, const work& what,
                                                  const std::vector<buffer>& buffers,
                                                  cudaStream_t stream, void** arguments) {
  return detail::verify_work(kernel, what, buffers, detail::explicit_stream(stream), {arguments});
}

LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(result<int>, try_verify, const work&, const std::vector<buffer>&,
                                  cudaStream_t)
LAUNCHFIT_EXPLAIN_OTHER_CALLS(try_verify, "work, buffers, stream, arguments...")

#if LAUNCHFIT_HAS_EXCEPTIONS
template <class... Parameters>
int verify(void (*kernel)(Parameters...), const work& what, const std::vector<buffer>& buffers,
           cudaStream_t stream, argument<Parameters>... arguments) {
  return detail::verify_work(kernel, what, buffers, detail::explicit_stream(stream),
                             detail::argument_list<sizeof...(Parameters)>(arguments...))
      .value_or_throw();
}

inline int verify(any_kernel kernel, const work& what, const std::vector<buffer>& buffers,
                  cudaStream_t stream, void** arguments) {
  return try_verify(kernel, what, buffers, stream, arguments).value_or_throw();
}

LAUNCHFIT_EXPLAIN_WRONG_ARGUMENTS(int, verify, const work&, const std::vector<buffer>&,
                                  cudaStream_t)
LAUNCHFIT_EXPLAIN_OTHER_CALLS(verify, "work, buffers, stream, arguments...")
#endif

LAUNCHFIT_END_MODE
LAUNCHFIT_END_NAMESPACE
