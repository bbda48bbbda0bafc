// One act of tuning, whatever is tuned: check the file, time the candidates, store the winner.
#pragma once

#include <cmath>
#include <launchfit/runtime/submit.hpp>
#include <launchfit/tuning/elimination.hpp>
#include <launchfit/tuning/file_writer.hpp>
#include <vector>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

/// A line of the file, and what launches look it up by.
struct tuning_record {
  tuning_hash hash;
  tuning_key key;
  tuned_choice choice;
};

struct search_candidate {
  int index;
  launch_plan plan;
  std::vector<tuning_record> records;  ///< What to store if it wins.
};

inline status store_in(const std::string& path, const std::vector<tuning_entry>& entries) {
  const std::string problem = store_entries(path, entries.data(), entries.size());
  if (problem.empty()) return {};
  return {reason::tuning_file, text({"tune: ", path, " ", problem, ". It is left as it was."})};
}

inline status store_winner(const std::string& path, const search_candidate& winner,
                           const tuning_result& times) {
  const std::string remark = text({std::llround(1e9 * times.seconds), " ns, untuned ",
                                   std::llround(1e9 * times.untuned_seconds), " ns"});
  std::vector<tuning_entry> entries;
  entries.reserve(winner.records.size());
  for (const tuning_record& record : winner.records) {
    const std::string which = record.choice.variant < 0 ? "" : escaped(winner.plan.name) + ", ";
    entries.push_back({escaped_key(record.key), record.choice, which + remark});
  }
  status stored = store_in(path, entries);
  if (stored.ok() && has_tuning_file() && is_same_file(path, environment().tuning_file)) {
    for (std::size_t i = 0; i < entries.size(); ++i) adopt(winner.records[i].hash, entries[i]);
  }
  return stored;
}

inline std::string tuning_path(const tuning_options& options) {
  return options.file.empty() ? environment().tuning_file : options.file;
}

/// What would stop tuning, found before any time is spent on it. It creates a missing file.
inline status prepare_search(const tuning_options& options, cudaStream_t stream) {
  if (is_capturing(stream))
    return {reason::invalid_argument, "tune: the stream is being captured."};
  if (tuning_path(options).empty()) {
    return {reason::tuning_file,
            "tune has nowhere to store its result.\n"
            "Set LAUNCHFIT_TUNING_FILE, or name a file in the options."};
  }
  return store_in(tuning_path(options), {});
}

/// The first search_candidate is what would launch without tuning.
inline result<tuning_result> run_search(const std::vector<search_candidate>& candidates,
                                        const std::function<status(const search_candidate&)>& run,
                                        const tuning_options& options, cudaStream_t stream) {
  elimination rounds(
      candidates.size(), [&](std::size_t i) { return run(candidates[i]); }, options.reset, stream);
  const result<std::size_t> won = rounds.decide();
  if (!won.ok()) return status(won);

  const search_candidate& winner = candidates[*won];
  const tuning_result outcome{winner.index, winner.plan, rounds.seconds(*won), rounds.seconds(0),
                              static_cast<int>(candidates.size())};
  status stored = store_winner(tuning_path(options), winner, outcome);
  if (!stored.ok()) return stored;
  return outcome;
}

LAUNCHFIT_END_MODE
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
