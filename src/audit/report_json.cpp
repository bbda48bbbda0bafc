// The audit's findings, for programs.
#include <ostream>

#include "src/audit/report.hpp"
#include "src/devices/device_file.hpp"
#include "src/io/json_writer.hpp"
#include "src/wording/causes.hpp"
#include "src/wording/remedies.hpp"
#include "src/wording/splitting.hpp"

namespace cli::audit {
namespace {

template <class T>
json or_null(const std::optional<T>& value) {
  return value ? json(*value) : json();
}

json counts_of(const device_findings& gpu) {
  json counts;
  for (const outcome_words& each : outcomes) counts[each.key] = gpu.count(each.result);
  counts["without_code"] = gpu.count_without_code();
  counts["in_baseline"] = gpu.count_in_baseline();
  counts["excluded"] = gpu.excluded;
  counts["library_kernels"] = gpu.of_libraries.size();
  return counts;
}

}  // namespace

json finding_to_json(const finding& item) {
  json entry{{"name", item.name},
             {"symbol", item.symbol},
             {"file", item.file.empty() ? json() : json(item.file)},
             {"result", words_for(item.fit.result).key},
             {"estimate", item.fit.is_estimate()},
             {"has_code", item.loads}};
  if (item.build) {
    const kernel_build& build = *item.build;
    entry["architecture"] = build.target.sm == 0 ? json() : json(build.target.name());
    entry["virtual_architecture"] =
        build.virtual_sm == 0 ? json() : json("compute_" + std::to_string(build.virtual_sm));
    entry["registers"] = build.resources.registers;
    entry["static_shared_bytes"] = build.resources.static_shared;
    entry["dynamic_shared_bytes"] = item.launch.shared_bytes;
    entry["stack_bytes"] = or_null(build.stack_bytes);
    entry["spill_bytes"] = or_null(build.spill_bytes);
    entry["launch_bounds"] = or_null(build.launch_bounds);
    entry["block"] = {item.launch.block.x, item.launch.block.y, item.launch.block.z};
    entry["max_block"] = item.max_block;
  }
  if (item.traced != nullptr) {
    const traced_launch& launch = *item.traced;
    entry["grid"] = {item.launch.grid.x, item.launch.grid.y, item.launch.grid.z};
    entry["launches"] = launch.count;
    entry["operator"] = launch.launched_by.empty() ? json() : json(launch.launched_by);
    if (!launch.library.empty()) entry["library"] = launch.library;
    if (!launch.site.empty()) entry["site"] = launch.site;
  }
  if (item.in_source) {
    constexpr const char* sources[] = {"constant", "bounded", "run_time", "launchfit"};
    entry["source"] = {{"file", item.in_source->file},
                       {"line", item.in_source->line},
                       {"column", item.in_source->column},
                       {"block", sources[static_cast<std::size_t>(item.in_source->block)]}};
  }
  if (item.splitting) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::string letter(1, "xyz"[axis]);
      entry["splittable"][letter] = item.splitting->allows(axis);
      if (!item.splitting->allows(axis))
        entry["why_not_splittable"][letter] = wording::of(item.splitting->why_not[axis]);
    }
    entry["splittable_if_flat"] = item.splitting->allows(0) || item.splitting->allows_x_if_flat;
    entry["ignores_warps"] = item.splitting->ignores_warps;
  }
  if (item.is_in_baseline) entry["in_baseline"] = true;
  const wording::explanation words = wording::of(item);
  if (!words.why.empty()) entry["cause"] = words.why;
  if (!words.fix.empty()) entry["fix"] = words.fix;
  if (item.mended_by) entry["remedy"] = wording::remedy_names[item.mended_by->kind].key;
  if (!words.under_run.empty()) entry["under_run"] = words.under_run;
  return entry;
}

void report::print_json(std::ostream& out) const {
  json left = json::array();
  for (const auto& [where, why] : unjudged) left.push_back({{"file", where}, {"cause", why}});

  json_writer writer(out);
  const auto write_list = [&](const char* key, const std::vector<finding>& findings) {
    writer.key(key).open('[');
    for (const finding& item : findings) writer.element().value(finding_to_json(item));
    writer.close(']');
  };
  writer.open('{');
  writer.key("format").value("launchfit-audit");
  writer.key("version").value(1);
  writer.key("exit_code").value(exit_code());
  writer.key("notes").value(notes);
  writer.key("not_judged").value(left);
  writer.key("devices").open('[');
  for (const device_findings& gpu : devices) {
    writer.element().open('{');
    writer.key("device").value(device_to_json(gpu.device));
    writer.key("summary").value(counts_of(gpu));
    writer.key("notes").value(gpu.notes);
    write_list("kernels", gpu.findings);
    write_list("library_kernels", gpu.of_libraries);
    writer.close('}');
  }
  writer.close(']');
  writer.close('}');
  out << '\n';
}

}  // namespace cli::audit
