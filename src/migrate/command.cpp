#include "src/migrate/command.hpp"

#include <ostream>

#include "src/code/inputs.hpp"
#include "src/code/namesakes.hpp"
#include "src/devices/device_choice.hpp"
#include "src/io/open_file.hpp"
#include "src/io/replace_file.hpp"
#include "src/migrate/report.hpp"

namespace cli::migrate {
namespace {

struct changed_file {
  const sites::source_file* file;
  std::vector<edit> edits;
};

/// In the order of their paths.
std::vector<changed_file> changes_for(const migration& decided) {
  std::map<std::string, changed_file> by_path;
  const auto add = [&](const sites::source_file* file, const std::vector<edit>& edits) {
    std::vector<edit>& all =
        by_path.try_emplace(file->path(), changed_file{file}).first->second.edits;
    all.insert(all.end(), edits.begin(), edits.end());
  };
  std::map<const sites::source_file*, file_rewrite> rewrites;
  for (const decision& each : decided.decisions) {
    if (each.taken == action::split || each.taken == action::exact)
      rewrites.try_emplace(each.at->file, *each.at).first->second.add(*each.at, each.launch);
    if (!each.opt_in.empty()) add(each.at->file, each.opt_in);
  }
  for (const auto& [file, rewrite] : rewrites) add(file, rewrite.edits());
  // Overloads that cannot be told apart share declarations, which get the larger bounds.
  std::map<std::pair<const sites::source_file*, std::size_t>, std::pair<std::int64_t, edit>> bounds;
  for (const bounded_kernel& kernel : decided.bounded) {
    for (const auto& [file, change] : kernel.edits) {
      auto& kept = bounds[{file, change.from}];
      if (kept.first < kernel.threads) kept = {kernel.threads, change};
    }
  }
  for (const auto& [place, kept] : bounds) {
    const edit& change = kept.second;
    if (place.first->text().compare(change.from, change.to - change.from, change.with) != 0)
      add(place.first, {change});
  }
  std::vector<changed_file> changes;
  changes.reserve(by_path.size());
  for (const auto& each : by_path) changes.push_back(each.second);
  return changes;
}

/// The smallest GPU of each architecture that it has machine code for.
std::vector<named_device> devices_built_for(const inventory& code) {
  std::set<std::string> names;
  for (const audited_file& file : code.files) {
    for (const architecture each : file.machine_code) names.insert("sm_" + std::to_string(each.sm));
  }
  if (names.empty())
    throw std::runtime_error("The binary has no machine code, so --bounds-only needs a --device.");
  return choose_devices({names.begin(), names.end()});
}

/// The folder that the diff's paths start from. Within a repository `git apply` counts from its
/// root.
fs::path base_of_diff(const std::vector<changed_file>& changes) {
  fs::path base = sites::project_of(fs::canonical(changes.front().file->path()));
  for (const changed_file& each : changes) {
    while (!is_inside(fs::canonical(each.file->path()), base)) base = base.parent_path();
  }
  return base;
}

void print_diff(const std::vector<changed_file>& changes, report& summary, std::ostream& out) {
  const fs::path base = base_of_diff(changes);
  for (const changed_file& each : changes) {
    out << unified_diff(path_from(base, fs::canonical(each.file->path())), each.file->text(),
                        each.edits);
  }
  if (base != fs::current_path())
    summary.notes.push_back("Apply the diff in " + base.string() + ".");
}

/// Whatever can be known to fail does so before the first file changes.
void write_all(const std::vector<changed_file>& changes) {
  for (const changed_file& each : changes) {
    const std::string& path = each.file->path();
    require_replaceable(path);
    if ((fs::status(path).permissions() & fs::perms::owner_write) == fs::perms::none)
      throw std::runtime_error("Cannot write " + path + ": it is read-only. No file was changed.");
    std::string now;
    read_whole_file(path, now);
    if (now != each.file->text())
      throw std::runtime_error(path + " was edited while it was being read. No file was changed.");
  }
  std::string changed;
  for (const changed_file& each : changes) {
    try {
      replace_file(each.file->path(), edited(each.file->text(), each.edits));
    } catch (const std::runtime_error& problem) {
      throw std::runtime_error(problem.what() + (changed.empty()
                                                     ? " No file was changed."
                                                     : " These were changed:" + changed));
    }
    changed += "\n  " + printable(each.file->path());
  }
}

}  // namespace

int execute(const command_options& options, std::ostream& out, std::ostream& err) {
  sites::require_parser();
  std::vector<named_device> devices = choose_devices(options.devices);
  inventory code =
      read_inputs(options.binaries, {toolkit(options.toolkit), architectures_of(devices)});
  require_kernels(code);
  keep_namesakes_apart(code);
  // It could hold another instantiation of a template, which cannot be split.
  if (!code.unlisted.empty()) {
    const std::string& file = *code.unlisted.begin();
    throw std::runtime_error("Cannot judge " + file + ": " + code.unjudged.at(file) +
                             ". Name the other binaries one by one.");
  }

  if (devices.empty() && options.style.bounds_only) devices = devices_built_for(code);

  const sites::source_tree sources(options.sources, options.binaries);
  const sites::site_list found(sources);
  sites::require_launches(found, sources, options.sources);
  report summary{decide(found, {sources, code, devices, toolkit(options.toolkit), options.style}),
                 {},
                 sources.unread(),
                 sources.notes(),
                 options.write};
  const std::vector<changed_file> changes = changes_for(summary);
  for (const changed_file& each : changes) summary.changed_files.push_back(each.file->path());
  if (!options.write && !options.json && !changes.empty()) print_diff(changes, summary, out);
  if (options.write) write_all(changes);
  if (options.json) {
    summary.print_json(out);
  } else {
    summary.print(options.write ? out : err);
  }
  return summary.exit_code();
}

}  // namespace cli::migrate
