// The audit's exit status, and its findings for people.
#include "src/audit/report.hpp"

#include <algorithm>
#include <ostream>

#include "src/io/exit_status.hpp"
#include "src/io/table.hpp"
#include "src/wording/causes.hpp"
#include "src/wording/splitting.hpp"

namespace cli::audit {
namespace {

using launchfit::detail::counted;
using launchfit::detail::text;

/// A trace is nearly always from another GPU, and its shapes are real, so its estimates count.
bool is_judged(const finding& item, bool from_trace) {
  return from_trace || item.fit.result == outcome::fails || item.fit.result == outcome::fits;
}

/// If so, a kernel that was not cannot launch. If not, the files only stand in for the board's.
bool has_some_built(const device_findings& gpu, bool from_trace) {
  return gpu.count_if([&](const finding& item) {
    return from_trace ? !item.file.empty() : is_judged(item, false);
  }) > 0;
}

std::string summary(const device_findings& gpu, bool from_trace) {
  const auto total = static_cast<std::int64_t>(gpu.findings.size());
  std::string line =
      text({gpu.device.id, ": ", counted(total, from_trace ? "launch shape" : "kernel")});
  for (const outcome_words& each : outcomes) {
    if (gpu.count(each.result) > 0)
      line += text({", ", gpu.count(each.result), " ", each.in_summary});
  }
  const auto add = [&](std::int64_t count, const char* words) {
    if (count > 0) line += text({"; ", count, words});
  };
  if (!from_trace || has_some_built(gpu, true))
    add(gpu.count_without_code(), " with no code that it can load");
  add(gpu.count_in_baseline(), " in the baseline");
  add(static_cast<std::int64_t>(gpu.of_libraries.size()), " more of NVIDIA's libraries");
  add(gpu.excluded, " excluded");
  const bool any_judged =
      gpu.count_if([&](const finding& item) { return is_judged(item, from_trace); }) > 0;
  return line + (any_judged ? "." : ". Nothing could be judged.");
}

std::string spills_cell(const kernel_build& build) {
  if (build.spill_bytes) return text({*build.spill_bytes});
  return build.stack_bytes ? text({"stack ", *build.stack_bytes}) : "?";
}

/// A traced launch's also says what made it, and how often.
std::string label_of(const finding& item) {
  if (item.traced == nullptr) return printable(item.name);
  const traced_launch& launch = *item.traced;
  const std::string& source = !launch.launched_by.empty() ? launch.launched_by
                              : !launch.site.empty()      ? launch.site
                                                          : launch.library;
  return printable((source.empty() ? "" : "[" + source + "] ") + item.name) +
         (launch.count > 1 ? text({" (", launch.count, " launches)"}) : "");
}

table_row row_for(const finding& item) {
  const std::string result =
      text({words_for(item.fit.result).cell, item.is_in_baseline ? " (known)" : ""});
  const std::string name = label_of(item);
  if (!item.build) return {result, "-", "-", "-", "-", "-", "-", "-", name};
  const kernel_build& build = *item.build;
  const char* const unbounded =
      build.origin == code_origin::log || build.origin == code_origin::linker_log ? "?" : "none";
  return {result,
          text({build.target.sm == 0 ? "?" : build.target.name(),
                build.origin == code_origin::relocatable ? " unlinked" : "",
                build.origin == code_origin::compiled_ptx ? " from PTX" : ""}),
          text({item.launch.block}),
          text({item.max_block}),
          text({build.resources.registers}),
          text({build.resources.static_shared + item.launch.shared_bytes}),
          spills_cell(build),
          build.launch_bounds ? text({*build.launch_bounds}) : unbounded,
          name};
}

table_row heading() {
  return {"result", "code",   "block",  "largest", "registers",
          "shared", "spills", "bounds", "kernel"};
}

void print_findings(const device_findings& gpu, bool from_trace, std::ostream& out) {
  const bool some_built = has_some_built(gpu, from_trace);
  std::vector<table_row> rows{heading()};
  for (const finding& item : gpu.findings) {
    rows.push_back(row_for(item));
    if (!item.loads && some_built) rows.push_back({"    It has no code that this GPU can load."});
    const wording::explanation words = wording::of(item);
    if (!words.why.empty()) rows.push_back({text({"    Why: ", words.why})});
    if (item.splitting) rows.push_back({printable("    Split: " + wording::of(*item.splitting))});
    if (!words.fix.empty()) rows.push_back({text({"    Fix: ", words.fix})});
    if (!words.under_run.empty()) rows.push_back({printable("    Run: " + words.under_run)});
  }
  if (!gpu.findings.empty()) print_table(rows, 2, out);
}

/// A library has thousands of kernels, so only those that were launched are shown.
void print_libraries(const device_findings& gpu, bool from_trace, std::ostream& out) {
  if (gpu.of_libraries.empty()) return;
  out << "NVIDIA's libraries choose their launches for each GPU, so these do not count:\n";
  std::vector<table_row> rows{heading()};
  std::map<std::string, std::int64_t> kernels_by_file;
  for (const finding& item : gpu.of_libraries) {
    if (from_trace) {
      rows.push_back(row_for(item));
      rows.back()[0] = item.fit.fails() ? "too large" : "small enough";
    } else {
      ++kernels_by_file[item.file];
    }
  }
  if (from_trace) print_table(rows, 2, out);
  for (const auto& [file, count] : kernels_by_file)
    out << "  " << counted(count, "kernel") << " in " << printable(file) << '\n';
}

}  // namespace

int report::exit_code() const {
  bool all_judged = unjudged.empty();
  for (const device_findings& gpu : devices) {
    const bool some_built = has_some_built(gpu, from_trace);
    all_judged = all_judged && !gpu.findings.empty();
    for (const finding& item : gpu.findings) {
      if (item.is_in_baseline) continue;
      const bool judged = is_judged(item, from_trace);
      if ((judged && item.fit.fails()) || (some_built && !item.loads)) return exit_does_not_fit;
      all_judged = all_judged && judged;
    }
  }
  return all_judged ? exit_fits : exit_bad_usage;
}

void report::print_notes(std::ostream& out) const {
  for (const std::string& note : notes) out << "Note: " << printable(note) << '\n';
  for (const auto& [where, why] : unjudged)
    out << "Not judged: " << printable(where) << ": " << printable(why) << ".\n";
}

void report::print(std::ostream& out) const {
  for (const device_findings& gpu : devices) {
    out << printable(launchfit::detail::describe(gpu.device.limits))
        << ", modelled, not measured\n";
    print_findings(gpu, from_trace, out);
    print_libraries(gpu, from_trace, out);
    for (const std::string& note : gpu.notes) out << "Note: " << printable(note) << '\n';
    out << '\n';
  }
  print_notes(out);
  for (const device_findings& gpu : devices) out << printable(summary(gpu, from_trace)) << '\n';
}

}  // namespace cli::audit
