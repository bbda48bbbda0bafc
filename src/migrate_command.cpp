// launchfit migrate
#include <ostream>

#include "src/code/inputs.hpp"
#include "src/command.hpp"
#include "src/device_choice.hpp"
#include "src/io/open_file.hpp"
#include "src/io/replace_file.hpp"
#include "src/migrate/report.hpp"

namespace cli {
namespace {

using migrate::action;

struct changed_file {
  const sites::source_file* file;
  std::vector<migrate::edit> edits;
};

std::vector<changed_file> changes_for(const sites::source_tree& sources,
                                      const std::vector<migrate::decision>& decisions) {
  std::vector<changed_file> changes;
  for (const sites::source_file* file : sources.launching_files()) {
    std::optional<migrate::file_rewrite> rewrite;
    for (const migrate::decision& each : decisions) {
      if (each.at->file != file || (each.taken != action::split && each.taken != action::exact))
        continue;
      if (!rewrite) rewrite.emplace(*each.at);
      rewrite->add(*each.at, each.launch);
    }
    if (rewrite) changes.push_back({file, rewrite->edits()});
  }
  return changes;
}

/// `git apply` wants it without "./", and without the working folder.
std::string path_in_diff(const std::string& path) {
  const std::string whole = fs::canonical(path);
  const std::string here = fs::current_path().string() + '/';
  return whole.substr(starts_with(whole, here) ? here.size() : 1);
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
  for (const changed_file& each : changes)
    replace_file(each.file->path(), migrate::edited(each.file->text(), each.edits));
}

}  // namespace

int run_migrate(const migrate_options& options, std::ostream& out, std::ostream& err) {
  sites::require_parser();
  std::vector<named_device> devices;
  reading_options reading{options.cuobjdump, {}};
  for (const std::string& name : options.devices) {
    devices.push_back(choose_device(name));
    reading.gpu_sms.insert(devices.back().limits.sm);
  }
  const inventory code = read_inputs(options.binaries, reading);
  require_kernels(code);
  // The code that was not read could be an architecture in which a kernel cannot be split.
  if (!code.unjudged.empty()) {
    throw std::runtime_error("Cannot judge " + code.unjudged.begin()->first + ": " +
                             code.unjudged.begin()->second +
                             ". Name the other binaries one by one.");
  }

  const sites::source_tree sources(options.sources, options.binaries);
  const sites::site_list found(sources);
  if (found.all().empty() && sources.unread().empty())
    throw std::runtime_error("No kernel is launched in " + options.sources.paths[0] + ".");
  migrate::report report{migrate::decide(found, options, code, devices),
                         {},
                         sources.unread(),
                         sources.notes(),
                         options.write};
  const std::vector<changed_file> changes = changes_for(sources, report.decisions);
  for (const changed_file& each : changes) {
    report.changed_files.push_back(each.file->path());
    if (!options.write && !options.json)
      out << migrate::unified_diff(path_in_diff(each.file->path()), each.file->text(), each.edits);
  }
  if (options.write) write_all(changes);
  if (options.json) {
    report.print_json(out);
  } else {
    report.print(options.write ? out : err);
  }
  return report.exit_code();
}

}  // namespace cli
