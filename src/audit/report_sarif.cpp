// The audit's findings as SARIF 2.1.0, which code review tools show beside the lines.
#include <ostream>

#include "src/audit/report.hpp"
#include "src/wording/causes.hpp"

namespace cli::audit {
namespace {

using launchfit::detail::text;

struct sarif_rule {
  const char* id;
  const char* description;
};

/// Users filter by these ids, so none may change.
enum rule_index {
  registers_rule,
  block_rule,
  grid_rule,
  shared_rule,
  opt_in_rule,
  split_rule,
  other_rule,
  no_code_rule,
  estimate_rule,
  unjudged_rule
};
constexpr sarif_rule sarif_rules[] = {
    {"too-many-registers", "A block needs more registers than the GPU gives one block."},
    {"block-too-large", "A block exceeds the GPU's limit, or the kernel's launch bounds."},
    {"grid-too-large", "A grid has too many blocks on one axis."},
    {"too-much-shared-memory", "A block needs more shared memory than the GPU has."},
    {"missing-opt-in", "A kernel needs more dynamic shared memory than it has opted in to."},
    {"wrong-split", "A kernel that is launched with lf::split may depend on its block."},
    {"does-not-fit", "A launch fails for its stack, its cluster or its required block."},
    {"no-code", "The GPU can load no code for a kernel."},
    {"estimate", "A launch is only estimated to fit."},
    {"not-judged", "A launch or a file could not be judged."}};

rule_index rule_for(const finding& item) {
  using obstacle = launchfit::detail::obstacle;
  const cause& why = item.fit.why;
  if (item.fit.result == outcome::unknown) return unjudged_rule;
  if (item.fit.fits()) return item.loads ? estimate_rule : no_code_rule;
  if (why.kind == cause::missing_opt_in) return opt_in_rule;
  if (why.kind == cause::wrong_split) return split_rule;
  if (why.kind == cause::grid_axis) return grid_rule;
  if (why.kind == cause::static_shared) return shared_rule;
  switch (why.plan ? why.plan->obstacle.kind : obstacle::none) {
    case obstacle::registers: return registers_rule;
    case obstacle::block_axis:
    case obstacle::block_threads:
    case obstacle::launch_bounds: return block_rule;
    case obstacle::grid_axis: return grid_rule;
    case obstacle::shared_memory: return shared_rule;
    case obstacle::split_with_shared: return split_rule;
    default: return other_rule;
  }
}

std::string as_uri(const std::string& path) {
  std::string uri;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || holds("/-._~", {&c, 1})) {
      uri += c;
    } else {
      uri += {'%', "0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]};
    }
  }
  return uri;
}

/// From the root of the repository that holds the file, or else from the working folder.
json location_of(const std::string& file) {
  std::string whole = file;  // A member of an archive is written as archive(member).
  while (!fs::exists(whole) && holds(whole, "(")) whole.erase(whole.rfind('('));
  const fs::path path = resolved(whole);
  const std::string relative = path_from(sites::project_of(path), path);
  return {{"artifactLocation", {{"uri", as_uri(relative)}, {"uriBaseId", "%SRCROOT%"}}}};
}

json result_of(rule_index rule, const char* level, const std::string& message,
               const json& location) {
  json result{{"ruleId", sarif_rules[rule].id},
              {"ruleIndex", rule},
              {"level", level},
              {"message", {{"text", message}}}};
  if (!location.is_null()) result["locations"].push_back({{"physicalLocation", location}});
  return result;
}

json result_of(const finding& item, const std::string& device) {
  const std::string& file = item.in_source ? item.in_source->file : item.file;
  json location = file.empty() ? json() : location_of(file);
  if (item.in_source) location["region"] = {{"startLine", item.in_source->line}};
  const wording::explanation words = wording::of(item);
  std::string message = headline_of(item, device);
  for (const std::string& more : {words.fix, words.under_run})
    message += more.empty() ? "" : ' ' + more;
  json result = result_of(rule_for(item), item.fit.result == outcome::fails ? "error" : "warning",
                          message, location);
  if (item.is_in_baseline) result["suppressions"].push_back({{"kind", "external"}});
  return result;
}

}  // namespace

void report::print_sarif(std::ostream& out) const {
  json driver{{"name", "launchfit"},
              {"version", text({LAUNCHFIT_VERSION_MAJOR, ".", LAUNCHFIT_VERSION_MINOR, ".",
                                LAUNCHFIT_VERSION_PATCH})}};
  for (const sarif_rule& each : sarif_rules)
    driver["rules"].push_back(
        {{"id", each.id}, {"shortDescription", {{"text", each.description}}}});
  json results = json::array();
  for (const device_findings& gpu : devices) {
    for (const finding& item : gpu.findings) {
      if (item.fit.result != outcome::fits) results.push_back(result_of(item, gpu.device.id));
    }
  }
  for (const auto& [where, why] : unjudged)
    results.push_back(result_of(unjudged_rule, "warning",
                                text({where, " is not judged: ", why, "."}), location_of(where)));
  const json run{{"tool", {{"driver", driver}}}, {"results", results}};
  out << to_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                  {"version", "2.1.0"},
                  {"runs", json::array({run})}});
}

}  // namespace cli::audit
