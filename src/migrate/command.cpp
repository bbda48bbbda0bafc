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

std::vector<changed_file> changes_for(const sites::source_tree& sources,
                                      const std::vector<decision>& decisions) {
  std::vector<changed_file> changes;
  for (const sites::source_file* file : sources.launching_files()) {
    std::optional<file_rewrite> rewrite;
    for (const decision& each : decisions) {
      if (each.at->file != file || (each.taken != action::split && each.taken != action::exact))
        continue;
      if (!rewrite) rewrite.emplace(*each.at);
      rewrite->add(*each.at, each.launch);
    }
    if (rewrite) changes.push_back({file, rewrite->edits()});
  }
  return changes;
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
  const std::size_t skipped = base == base.root_path() ? 1 : base.string().size() + 1;
  for (const changed_file& each : changes) {
    out << unified_diff(fs::canonical(each.file->path()).string().substr(skipped),
                        each.file->text(), each.edits);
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
  const std::vector<named_device> devices = choose_devices(options.devices);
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

  const sites::source_tree sources(options.sources, options.binaries);
  const sites::site_list found(sources);
  sites::require_launches(found, sources, options.sources);
  report summary{decide(sources, found, code, devices, toolkit(options.toolkit)),
                 {},
                 sources.unread(),
                 sources.notes(),
                 options.write};
  const std::vector<changed_file> changes = changes_for(sources, summary.decisions);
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
