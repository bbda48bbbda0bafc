#include "src/migrate/report.hpp"

#include <ostream>

#include "src/io/exit_status.hpp"
#include "src/io/json.hpp"
#include "src/wording/splitting.hpp"

namespace cli::migrate {
namespace {

using launchfit::detail::counted;
using launchfit::detail::text;

constexpr const char* action_names[] = {"split",    "exact",   "left",
                                        "unneeded", "bounded", "opted_in"};

std::int64_t count(const std::vector<decision>& decisions, action taken) {
  return std::count_if(decisions.begin(), decisions.end(),
                       [&](const decision& each) { return each.taken == taken; });
}

/// Sentences, or empty.
std::string cause_of(const decision& made) {
  if (!made.why_left.empty()) return made.why_left;
  if (made.taken == action::unneeded)
    return made.is_only_estimated_to_fit ? "It is only estimated to fit." : "";
  if (!made.why_not_split) return made.why_no_call;
  if (!made.why_not_split.is_unexamined()) return "It " + wording::of(made.why_not_split) + ".";
  return "Its kernel could not be examined: " + wording::why_unexamined(made.why_not_split) + ".";
}

/// A sentence, or empty.
std::string words_for(const unseen_launch& unseen) {
  const std::string place = text({unseen.place.path, ":", unseen.place.line});
  switch (unseen.kind) {
    case unseen_launch::none: break;
    case unseen_launch::unknown_block:
      return "They allow any block, since the one at " + place +
             " is unknown, or may differ in another build.";
    case unseen_launch::other_use:
      return "They allow any block, since it is also used at " + place + ".";
    case unseen_launch::unnamed_file:
      return "They allow any block, since " + unseen.place.path +
             ", which was not named, may launch it.";
    case unseen_launch::c_linkage:
      return "They allow any block, since it can be launched by its name.";
  }
  return "";
}

void say_at(const sites::position& place, const char* level, const std::string& words,
            std::ostream& out) {
  out << printable(text(
             {place.path, ":", place.line, ":", place.column, ": ", level, ": ", trimmed(words)}))
      << '\n';
}

sites::position place_of(const kernel_declaration& declared) {
  return declared.whole->file->position_of(declared.declarator->from);
}

void print_bounds(const bounded_kernel& kernel, std::ostream& out) {
  say_at(place_of(kernel.declarations[0]), "note",
         text({kernel.name,
               kernel.had_bounds ? " has its launch bounds raised to " : " gets launch bounds of ",
               kernel.written_as, ". ",
               kernel.had_bounds ? "Check that nothing in it counted on the old ones. " : "",
               words_for(kernel.why_largest)}),
         out);
}

json bounds_to_json(const bounded_kernel& kernel) {
  json entry{
      {"kernel", kernel.name}, {"threads", kernel.threads}, {"written_as", kernel.written_as}};
  for (const kernel_declaration& each : kernel.declarations)
    entry["declarations"].push_back({{"file", place_of(each).path}, {"line", place_of(each).line}});
  if (kernel.why_largest) entry["cause"] = words_for(kernel.why_largest);
  return entry;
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
  const auto say = [&](const char* level, const std::string& words) {
    say_at(made.at->where(), level, words, out);
  };
  const std::string name = made.kernel.empty() ? "a launch" : made.kernel;
  if (made.taken == action::left) say("warning", name + " is left alone. " + cause_of(made));
  if (made.taken == action::exact)
    say("note", name + " becomes exact. " + cause_of(made) + ' ' + words_for(made.next_step));
  if (made.taken == action::unneeded && !cause_of(made).empty())
    say("note", name + " stays as it is. " + cause_of(made));
  if (made.taken == action::bounded)
    say("note", name + " is mended by launch bounds. " + cause_of(made));
  if (!made.opt_in.empty()) say("note", name + " is opted in to its shared memory.");
  for (const std::string& device : made.still_fails_on)
    say("warning", text({name, " will still not fit ", device, "."}));
}

}  // namespace

int report::exit_code() const {
  const bool is_mended = std::all_of(decisions.begin(), decisions.end(), [](const decision& each) {
    return each.taken != action::left && each.why_left.empty() && each.still_fails_on.empty();
  });
  return is_mended && unread.empty() ? exit_fits : exit_does_not_fit;
}

void report::print(std::ostream& out) const {
  for (const decision& each : decisions) print_decision(each, out);
  for (const bounded_kernel& each : bounded) print_bounds(each, out);
  if (!bounded.empty())
    out << "Note: Launch bounds can make a kernel spill, and so be slower. After a rebuild, "
           "`launchfit audit --source` shows by how many bytes.\n";
  for (const std::string& note : notes) out << "Note: " << printable(note) << '\n';
  for (const auto& [where, why] : unread)
    out << "Not read: " << printable(where) << ": " << printable(why) << ".\n";
  out << counted(static_cast<std::int64_t>(decisions.size()), "site") << ": ";
  for (const auto& [taken, words] :
       {std::pair(action::split, " split, "), std::pair(action::exact, " exact, "),
        std::pair(action::bounded, " bounded, "), std::pair(action::opted_in, " opted in, ")}) {
    if (count(decisions, taken) > 0) out << count(decisions, taken) << words;
  }
  out << count(decisions, action::left) << " left alone";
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
  for (const action each : {action::split, action::exact, action::left, action::unneeded,
                            action::bounded, action::opted_in})
    summary[action_names[static_cast<std::size_t>(each)]] = count(decisions, each);
  json bounds = json::array();
  for (const bounded_kernel& each : bounded) bounds.push_back(bounds_to_json(each));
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
                  {"bounds", bounds},
                  {"sites", listed}});
}

}  // namespace cli::migrate
