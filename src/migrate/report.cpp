#include "src/migrate/report.hpp"

#include <ostream>

#include "src/io/exit_status.hpp"
#include "src/io/json.hpp"
#include "src/wording/splitting.hpp"

namespace cli::migrate {
namespace {

using launchfit::detail::counted;
using launchfit::detail::text;

constexpr const char* action_names[] = {"split", "exact", "left", "unneeded"};

std::int64_t count(const std::vector<decision>& decisions, action taken) {
  return std::count_if(decisions.begin(), decisions.end(),
                       [&](const decision& each) { return each.taken == taken; });
}

/// A sentence, or empty.
std::string cause_of(const decision& made) {
  if (made.is_only_estimated_to_fit) return "It is only estimated to fit.";
  if (!made.why_not_split) return made.why_left;
  if (made.taken == action::exact) return "It " + wording::of(made.why_not_split) + ".";
  return "Its kernel could not be examined: " + wording::why_unexamined(made.why_not_split) + ".";
}

std::string words_for(advice next_step) {
  const std::string bounds = "__launch_bounds__ makes it fit as it is, and may spill.";
  switch (next_step) {
    case advice::none: break;
    case advice::check_each_kernel:
      return "If `audit --split` allows every kernel that it can be, use lf::split.";
    case advice::use_legal_block: return "No GPU takes its block: make that at most 1024 threads.";
    case advice::use_variants:
      return "Its block is a template argument: give lf::first_fit a variant for each size.";
    case advice::split_if_all_builds_can:
      return "What the binary holds can be split. If every build can, use lf::split.";
    case advice::rework_shared_kernel:
      return "If it is right at any block size, use lf::blocks. If the size is baked in, make that "
             "a template parameter and use lf::first_fit. " +
             bounds;
    case advice::rework_indexing:
      return "If each block loops by blockDim.x, use lf::blocks. Otherwise " + bounds;
  }
  return "";
}

void print_decision(const decision& made, std::ostream& out) {
  const sites::position place = made.at->where();
  const auto say = [&](const char* level, const std::string& words) {
    out << printable(
               text({place.path, ":", place.line, ":", place.column, ": ", level, ": ", words}))
        << '\n';
  };
  const std::string name = made.kernel.empty() ? "a launch" : made.kernel;
  if (made.taken == action::left) say("warning", name + " is left alone. " + cause_of(made));
  if (made.taken == action::exact)
    say("note", name + " becomes exact. " + cause_of(made) + ' ' + words_for(made.next_step));
  if (made.taken == action::unneeded && !cause_of(made).empty())
    say("note", name + " stays as it is. " + cause_of(made));
  for (const std::string& device : made.still_fails_on)
    say("warning",
        text({name, " will still not fit ", device, ", and will say so when launched."}));
}

}  // namespace

int report::exit_code() const {
  const bool is_mended = std::all_of(decisions.begin(), decisions.end(), [](const decision& each) {
    return each.taken != action::left && each.still_fails_on.empty();
  });
  return is_mended && unread.empty() ? exit_fits : exit_does_not_fit;
}

void report::print(std::ostream& out) const {
  for (const decision& each : decisions) print_decision(each, out);
  for (const std::string& note : notes) out << "Note: " << printable(note) << '\n';
  for (const auto& [where, why] : unread)
    out << "Not read: " << printable(where) << ": " << printable(why) << ".\n";
  out << counted(static_cast<std::int64_t>(decisions.size()), "site")
      << " with <<<>>>: " << count(decisions, action::split) << " split, "
      << count(decisions, action::exact) << " exact, " << count(decisions, action::left)
      << " left alone";
  if (count(decisions, action::unneeded) > 0)
    out << ", " << count(decisions, action::unneeded) << " not expected to fail";
  const std::string files = counted(static_cast<std::int64_t>(changed_files.size()), "file");
  out << (changed_files.empty() ? ". Nothing changes.\n"
          : is_written          ? ". Changed " + files + ".\n"
                                : ". --write would change " + files + ".\n");
}

void report::print_json(std::ostream& out) const {
  json listed = json::array();
  for (const decision& each : decisions) {
    const sites::position place = each.at->where();
    json entry{{"file", place.path},
               {"line", place.line},
               {"column", place.column},
               {"kernel", each.kernel.empty() ? json() : json(each.kernel)},
               {"action", action_names[static_cast<std::size_t>(each.taken)]}};
    for (int axis = 0; axis < 3; ++axis) {
      if (each.launch.split_along.has(axis)) entry["axes"].push_back(std::string(1, "xyz"[axis]));
    }
    if (!cause_of(each).empty()) entry["cause"] = cause_of(each);
    if (each.next_step != advice::none) entry["advice"] = words_for(each.next_step);
    if (!each.still_fails_on.empty()) entry["still_fails_on"] = each.still_fails_on;
    listed.push_back(std::move(entry));
  }
  json summary;
  for (const action each : {action::split, action::exact, action::left, action::unneeded})
    summary[action_names[static_cast<std::size_t>(each)]] = count(decisions, each);
  json not_read = json::array();
  for (const auto& [where, why] : unread) not_read.push_back({{"file", where}, {"cause", why}});
  out << to_text({{"format", "launchfit-migrate"},
                  {"version", 1},
                  {"exit_code", exit_code()},
                  {"written", is_written},
                  {"summary", summary},
                  {"files", changed_files},
                  {"notes", notes},
                  {"not_read", not_read},
                  {"sites", listed}});
}

}  // namespace cli::migrate
