// What becomes of a finished search: later launches use its winner, the log tells of it, and the
// tuning file keeps it for the next run.
#pragma once

#include <launchfit/runtime/tuning_lookup.hpp>
#include <launchfit/tuning/file_writer.hpp>
#include <launchfit/tuning/online_search.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

LAUNCHFIT_COLD inline void store_learnt(const tuning_entry& learnt) {
  const std::string problem = store_entries(environment().tuning_file, &learnt, 1);
  if (!problem.empty())
    warn_once(skipped::unwritable, {problem, ". What is learnt is not stored."});
}

LAUNCHFIT_COLD inline void settle(const kernel_entry& entry, const launch_request& request,
                                  const online_search& search) {
  const online_search::candidate& winner = search.winner();
  const auto nanoseconds = [](double us) { return static_cast<std::int64_t>(1e3 * us); };
  const tuning_key key = key_of(entry.fit, request);
  tuning_entry learnt{escaped_key(key), winner.choice, "learnt: "};
  const bool is_timed = search.policy_choice().best_us < never_us;
  if (!is_timed) {
    learnt.remark += "the policy's, since no launch could be timed";
  } else if (&winner == &search.policy_choice()) {
    append(learnt.remark, {"the policy's, at ", nanoseconds(winner.best_us), " ns"});
  } else {
    append(learnt.remark, {nanoseconds(winner.best_us), " ns, untuned ",
                           nanoseconds(search.policy_choice().best_us), " ns"});
  }
  adopt(hash_of(entry, request), learnt);

  if (entry.logged) {
    const std::string line =
        text({"launchfit: ", key.kernel, " on ", describe(entry.fit.gpu), ", ", key.work, " up to ",
              key.size, ": ", choice_field(winner.choice), " (", learnt.remark, "; ",
              counted(search.shapes_tried(), "shape"), " tried).\n"});
    (void)std::fputs(line.c_str(), stderr);
  }
  // An address means nothing to the next run.
  const bool has_lasting_name = key.kernel != name_by_address(entry.key.kernel);
  if (is_timed && has_lasting_name && has_tuning_file()) store_learnt(learnt);
}

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
