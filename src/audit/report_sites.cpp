// The findings at launch sites, in the form of a compiler's messages.
#include <launchfit/planner/kernel_name.hpp>
#include <ostream>

#include "src/audit/report.hpp"
#include "src/wording/causes.hpp"
#include "src/wording/splitting.hpp"

namespace cli::audit {
namespace {

using launchfit::detail::counted;
using launchfit::detail::text;

/// For a kernel that no site launches, its binary.
std::tuple<std::string, int, int> place_of(const finding& item) {
  if (!item.in_source) return {item.file, 0, 0};
  return {item.in_source->file, item.in_source->line, item.in_source->column};
}

std::string verdict_on(const finding& item, const std::string& device) {
  if (item.fit.result == outcome::unknown) return "is not judged for " + device;
  const char* const verb = item.fit.result == outcome::fails          ? "fails on "
                           : item.fit.result == outcome::likely_fails ? "is estimated to fail on "
                           : item.fit.result == outcome::likely_fits  ? "is estimated to fit "
                                                                      : "fits ";
  if (item.fit.fits()) return verb + device;
  return text({verb, device, " with a block of ", item.launch.block});
}

/// A template that is launched through a pointer may have hundreds of instantiations, and no site.
/// Keeps the one that takes the fewest threads, and returns how many others it stands for.
std::map<const finding*, std::int64_t> fold_kernels_without_site(
    std::vector<const finding*>& shown) {
  std::map<std::pair<std::string, std::string>, std::vector<const finding*>> by_template;
  for (const finding* item : shown) {
    if (item->in_source || item->fit.result != outcome::unknown || !item->build) continue;
    const std::string name = launchfit::detail::short_kernel_name(item->symbol);
    by_template[{item->file, name.substr(0, name.find('<'))}].push_back(item);
  }
  std::map<const finding*, std::int64_t> others;
  for (const auto& each : by_template) {
    const std::vector<const finding*>& all = each.second;
    const finding* const kept = *std::min_element(
        all.begin(), all.end(),
        [](const finding* a, const finding* b) { return a->max_block < b->max_block; });
    others[kept] = static_cast<std::int64_t>(all.size()) - 1;
    for (const finding* item : all) {
      if (item != kept) shown.erase(std::find(shown.begin(), shown.end(), item));
    }
  }
  return others;
}

/// `next` may be another instantiation at the same site, and then the notes wait for it.
void print_finding(const finding& item, std::int64_t others, const finding* next,
                   const std::string& device, std::ostream& out) {
  const auto [file, line, column] = place_of(item);
  const std::string start = line == 0 ? file + ": " : text({file, ":", line, ":", column, ": "});
  const auto say = [&](const char* level, const std::string& message) {
    out << printable(text({start, level, ": ", message})) << '\n';
  };
  const wording::explanation words = wording::of(item);
  const bool is_settled = item.is_in_baseline || item.fit.result == outcome::fits;
  say(is_settled                          ? "note"
      : item.fit.result == outcome::fails ? "error"
                                          : "warning",
      headline_of(item, device));
  if (others > 0)
    say("note",
        "It stands for " + counted(others, "other instantiation") + " too. --json lists them.");
  if (is_settled ||
      (next != nullptr && place_of(*next) == place_of(item) && wording::of(*next).fix == words.fix))
    return;
  if (!item.loads) say("note", "It has no code that this GPU can load.");
  if (item.splitting && !item.splitting->allows(0))
    say("note", "It cannot be split: it " + wording::of(item.splitting->why_not[0]) + ".");
  if (!words.fix.empty()) say("note", words.fix);
  if (!words.under_run.empty()) say("note", words.under_run);
}

std::string summary_of_sites(const device_findings& gpu) {
  std::map<std::tuple<std::string, int, int>, outcome> worst_by_site;
  std::int64_t unlaunched = 0;
  for (const finding& item : gpu.findings) {
    if (item.in_source) worst_by_site.emplace(place_of(item), item.fit.result);
    unlaunched += item.in_source ? 0 : 1;
  }
  std::string line = text(
      {gpu.device.id,
       ", modelled: ", counted(static_cast<std::int64_t>(worst_by_site.size()), "launch site")});
  for (const outcome_words& each : outcomes) {
    const auto count = std::count_if(worst_by_site.begin(), worst_by_site.end(),
                                     [&](const auto& site) { return site.second == each.result; });
    if (count > 0) line += text({", ", count, " ", each.in_summary});
  }
  if (unlaunched > 0) line += text({"; ", counted(unlaunched, "kernel"), " with no site"});
  if (gpu.count_in_baseline() > 0)
    line += text({"; ", gpu.count_in_baseline(), " in the baseline"});
  if (gpu.excluded > 0) line += text({"; ", gpu.excluded, " excluded"});
  return line + ".";
}

}  // namespace

std::string headline_of(const finding& item, const std::string& device) {
  const std::string why = wording::of(item).why;
  return text({item.symbol.empty() ? item.name : launchfit::detail::short_kernel_name(item.symbol),
               " ", verdict_on(item, device), item.is_in_baseline ? " (known)" : "",
               why.empty() ? "." : ": " + why});
}

void report::print_sites(std::ostream& out) const {
  for (const device_findings& gpu : devices) {
    std::vector<const finding*> shown;
    for (const finding& item : gpu.findings) {
      if (item.fit.result != outcome::fits || item.fit.why) shown.push_back(&item);
    }
    std::sort(shown.begin(), shown.end(), [](const finding* a, const finding* b) {
      return std::make_tuple(a->fit.result, place_of(*a), a) <
             std::make_tuple(b->fit.result, place_of(*b), b);
    });
    const std::map<const finding*, std::int64_t> folded = fold_kernels_without_site(shown);
    shown.push_back(nullptr);
    for (std::size_t index = 0; shown[index] != nullptr; ++index) {
      const auto others = folded.find(shown[index]);
      print_finding(*shown[index], others != folded.end() ? others->second : 0, shown[index + 1],
                    gpu.device.id, out);
    }
    for (const std::string& note : gpu.notes) out << "Note: " << printable(note) << '\n';
  }
  print_notes(out);
  for (const device_findings& gpu : devices) out << printable(summary_of_sites(gpu)) << '\n';
}

}  // namespace cli::audit
