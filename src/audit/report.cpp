#include "src/audit/report.hpp"

#include <algorithm>
#include <ostream>

#include "src/command.hpp"
#include "src/device_file.hpp"
#include "src/io/table.hpp"

namespace cli {
namespace {

using launchfit::detail::counted;
using launchfit::detail::text;

struct outcome_words {
  outcome result;
  const char* key;
  const char* cell;
  const char* in_summary;
};

constexpr outcome_words outcomes[] = {
    {outcome::fails, "fails", "FAILS", "failing"},
    {outcome::likely_fails, "likely_fails", "estimate: fails", "estimated to fail"},
    {outcome::unknown, "unknown", "unknown", "unknown"},
    {outcome::likely_fits, "likely_fits", "estimate: fits", "estimated to fit"},
    {outcome::fits, "fits", "fits", "fitting"},
};

const outcome_words& words_for(outcome result) {
  return outcomes[static_cast<std::size_t>(result)];
}

std::ptrdiff_t count_without_code(const device_findings& gpu) {
  return std::count_if(gpu.findings.begin(), gpu.findings.end(),
                       [](const finding& item) { return !item.loads; });
}

/// A trace is nearly always from another GPU, and its shapes are real, so its estimates count.
std::ptrdiff_t count_judged(const device_findings& gpu, bool from_trace) {
  return from_trace ? static_cast<std::ptrdiff_t>(gpu.findings.size())
                    : gpu.count(outcome::fails) + gpu.count(outcome::fits);
}

std::string summary(const device_findings& gpu, bool from_trace) {
  const auto total = static_cast<std::int64_t>(gpu.findings.size());
  std::string line =
      text({gpu.device.id, ": ", counted(total, from_trace ? "launch shape" : "kernel")});
  for (const outcome_words& each : outcomes) {
    if (gpu.count(each.result) > 0)
      line += text({", ", gpu.count(each.result), " ", each.in_summary});
  }
  if (count_without_code(gpu) > 0)
    line += text({"; ", count_without_code(gpu), " with no code that it can load"});
  return line + (count_judged(gpu, from_trace) == 0 ? ". Nothing could be judged." : ".");
}

/// Names come from the files, and must not steer the terminal.
std::string printable(std::string line) {
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return line;
}

std::string spills_cell(const kernel_build& build) {
  if (build.spill_bytes) return text({*build.spill_bytes});
  return build.stack_bytes ? text({"stack ", *build.stack_bytes}) : "?";
}

table_row row_for(const finding& item) {
  const std::string result = words_for(item.result).cell;
  const std::string name =
      printable(item.name) + (item.launches > 1 ? text({" (", item.launches, " launches)"}) : "");
  if (!item.build) return {result, "-", "-", "-", "-", "-", "-", "-", name};
  const kernel_build& build = *item.build;
  const char* const unbounded =
      build.origin == code_origin::log || build.origin == code_origin::linker_log ? "?" : "none";
  return {result,
          text({build.target.sm == 0 ? "?" : build.target.name(),
                build.origin == code_origin::relocatable ? " unlinked" : ""}),
          text({item.block}),
          text({item.max_block}),
          text({build.resources.registers}),
          text({build.resources.static_shared + item.dynamic_shared_bytes}),
          spills_cell(build),
          build.launch_bounds ? text({*build.launch_bounds}) : unbounded,
          name};
}

template <class T>
json or_null(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

json to_json(const finding& item, bool from_trace) {
  json entry{
      {"name", item.name},
      {"symbol", item.symbol},
      {"file", item.file.empty() ? json() : json(item.file)},
      {"result", words_for(item.result).key},
      {"estimate", item.result == outcome::likely_fails || item.result == outcome::likely_fits},
      {"has_code", item.loads}};
  if (item.build) {
    const kernel_build& build = *item.build;
    entry["architecture"] = build.target.sm == 0 ? json() : json(build.target.name());
    entry["registers"] = build.resources.registers;
    entry["static_shared_bytes"] = build.resources.static_shared;
    entry["dynamic_shared_bytes"] = item.dynamic_shared_bytes;
    entry["stack_bytes"] = or_null(build.stack_bytes);
    entry["spill_bytes"] = or_null(build.spill_bytes);
    entry["launch_bounds"] = or_null(build.launch_bounds);
    entry["block"] = {item.block.x, item.block.y, item.block.z};
    entry["max_block"] = item.max_block;
  }
  if (from_trace) {
    entry["grid"] = {item.grid.x, item.grid.y, item.grid.z};
    entry["launches"] = item.launches;
  }
  if (!item.cause.empty()) entry["cause"] = item.cause;
  if (!item.fix.empty()) entry["fix"] = item.fix;
  return entry;
}

}  // namespace

int audit_report::exit_code() const {
  bool all_judged = true;
  for (const device_findings& gpu : devices) {
    const std::ptrdiff_t judged = count_judged(gpu, from_trace);
    const bool fails =
        gpu.count(outcome::fails) > 0 || (from_trace && gpu.count(outcome::likely_fails) > 0);
    // Among kernels that were built for this GPU, one that was not cannot launch either.
    const bool some_built =
        from_trace ? std::any_of(gpu.findings.begin(), gpu.findings.end(),
                                 [](const finding& item) { return !item.file.empty(); })
                   : judged > 0;
    if (fails || (some_built && count_without_code(gpu) > 0)) return exit_does_not_fit;
    all_judged = all_judged && static_cast<std::size_t>(judged) == gpu.findings.size();
  }
  return all_judged && unjudged.empty() ? exit_fits : exit_bad_usage;
}

void audit_report::print(std::ostream& out) const {
  for (const device_findings& gpu : devices) {
    out << printable(launchfit::detail::describe(gpu.device.limits))
        << ", modelled, not measured\n";
    std::vector<table_row> rows{{"result", "code", "block", "largest", "registers", "shared",
                                 "spills", "bounds", "kernel"}};
    for (const finding& item : gpu.findings) {
      rows.push_back(row_for(item));
      if (!item.loads) rows.push_back({"    It has no code that this GPU can load."});
      if (!item.cause.empty()) rows.push_back({text({"    Why: ", item.cause})});
      if (!item.fix.empty()) rows.push_back({text({"    Fix: ", item.fix})});
    }
    if (!gpu.findings.empty()) print_table(rows, 2, out);
    for (const std::string& note : gpu.notes) out << "Note: " << printable(note) << '\n';
    out << '\n';
  }
  for (const std::string& note : notes) out << "Note: " << printable(note) << '\n';
  for (const auto& [where, why] : unjudged)
    out << "Not judged: " << printable(where) << ": " << why << ".\n";
  for (const device_findings& gpu : devices) out << printable(summary(gpu, from_trace)) << '\n';
}

void audit_report::print_json(std::ostream& out) const {
  json gpus = json::array();
  for (const device_findings& gpu : devices) {
    json counts;
    for (const outcome_words& each : outcomes) counts[each.key] = gpu.count(each.result);
    counts["without_code"] = count_without_code(gpu);
    json kernels = json::array();
    for (const finding& item : gpu.findings) kernels.push_back(to_json(item, from_trace));
    gpus.push_back({{"device", device_to_json(gpu.device)},
                    {"summary", counts},
                    {"notes", gpu.notes},
                    {"kernels", std::move(kernels)}});
  }
  json left = json::array();
  for (const auto& [where, why] : unjudged) left.push_back({{"file", where}, {"cause", why}});
  out << to_text({{"format", "launchfit-audit"},
                  {"version", 1},
                  {"exit_code", exit_code()},
                  {"notes", notes},
                  {"not_judged", std::move(left)},
                  {"devices", std::move(gpus)}});
}

}  // namespace cli
