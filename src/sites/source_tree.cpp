#include "src/sites/source_tree.hpp"

#include <stdexcept>

#include "src/code/inputs.hpp"
#include "src/io/open_file.hpp"
#include "src/io/progress.hpp"
#include "src/sites/find_sites.hpp"
#include "src/sites/library_names.hpp"

namespace cli::sites {
namespace {

constexpr std::uintmax_t max_bytes = 16 << 20;

/// The bytes are kept as they are, since they may be written back.
std::string text_of(const fs::path& path) {
  if (fs::file_size(path) > max_bytes) throw std::runtime_error("it is larger than 16 MiB");
  open_for_reading(path);  // For the system's reason, if it cannot be read.
  std::string text;
  read_whole_file(path, text);
  if (text.find('\0') != std::string::npos)
    throw std::runtime_error("it has zero bytes, as UTF-16 and binary files do; save it as UTF-8");
  if (holds(text, "\r") && !holds(text, "\n"))
    throw std::runtime_error("its lines end in CR alone; save it with LF or CR LF");
  return text;
}

/// Adds the name that is given to each cudaFuncSetAttribute for that, or "" if there is none.
void note_opt_ins(std::string_view text, std::set<std::string>& names) {
  for (const std::string_view word :
       {"MaxDynamicSharedMemorySize", "MAX_DYNAMIC_SHARED_SIZE_BYTES"}) {
    for (std::size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; ++at) {
      const std::size_t open = text.find('(', text.rfind("FuncSetAttribute", at));
      const std::vector<std::string_view> given =
          open < at ? items_of_list(text.substr(open), /*has_angles=*/true)
                    : std::vector<std::string_view>();
      std::string name(given.size() == 3 && holds(given[1], word) ? given[0] : "");
      name.erase(std::min(name.find('<'), name.size()));
      names.insert(trimmed(name.substr(name.find_last_of("():&") + 1)));
    }
  }
}

std::ptrdiff_t folders_in_common(const fs::path& a, const fs::path& b) {
  return std::distance(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first);
}

}  // namespace

source_tree::source_tree(const source_options& options, const std::vector<std::string>& binaries) {
  for (const std::string& path : options.paths) list(path);
  note_links_out();
  for (const std::string& given : options.launchers)
    launchers_.push_back(launcher_from(given, *this));
  const flags_by_file commands = read_commands(options, binaries);

  progress_line progress;
  const auto add_units = [&](const fs::path& path) {
    progress.show("Reading " + printable(listed_.at(path)));
    const source_file* const file = file_at(path);
    if (file == nullptr) return;
    std::vector<compile_flags> builds;
    for (auto each = commands.lower_bound(path); each != commands.upper_bound(path); ++each)
      builds.push_back(each->second);
    if (builds.empty()) builds.emplace_back();
    for (compile_flags& flags : builds) {
      flags.add(options.flags, fs::current_path());
      units_.emplace_back(*file, std::move(flags),
                          [&](const auto&... include) { return this->find_headers(include...); });
    }
  };

  std::vector<fs::path> launching_headers;
  for (const auto& [path, spelling] : listed_) {
    try {
      const std::string text = text_of(path);
      note_opt_ins(text, opted_in_);
      const bool launches = may_launch(text, launchers_) && file_at(path) != nullptr;
      if (launches) launching_.push_back(file_at(path));
      if (launches && is_header(path)) launching_headers.push_back(path);
      if (!is_header(path) && (launches || path.extension() == ".cu")) add_units(path);
    } catch (const std::runtime_error& problem) {
      unread_[spelling] = problem.what();
    }
  }
  for (const fs::path& path : launching_headers) {
    if (units_with(*file_at(path)).empty()) add_units(path);
  }
  add_included_files();
}

flags_by_file source_tree::read_commands(const source_options& options,
                                         const std::vector<std::string>& binaries) {
  std::vector<std::string> near = binaries;
  near.insert(near.end(), options.paths.begin(), options.paths.end());
  const std::string commands_path =
      options.compile_commands.empty() ? find_compile_commands(near) : options.compile_commands;
  flags_by_file commands;
  if (!commands_path.empty())
    commands = naming_the_file(commands_path,
                               [&] { return read_compile_commands(commands_path, listed_); });
  if (!commands.empty()) notes_.push_back("The compiler flags are those in " + commands_path + ".");
  const bool are_all_headers = std::all_of(listed_.begin(), listed_.end(),
                                           [](const auto& each) { return is_header(each.first); });
  if (commands.empty() && !options.compile_commands.empty() && !are_all_headers)
    throw std::runtime_error(commands_path + " has no command for any of these sources.");
  return commands;
}

void source_tree::add_included_files() {
  std::set<const source_file*> seen;
  for (const unit& each : units_) {
    for (const source_file* file : each.files()) {
      if (!seen.insert(file).second || is_named(*file) || is_of_library(*file, each)) continue;
      note_opt_ins(file->text(), opted_in_);
      if (may_launch(file->text(), launchers_)) launching_.push_back(file);
    }
  }
}

bool source_tree::is_library_header(const node& include, const source_file& header) const {
  if (!is_library_name(name_included_by(include))) return false;
  const fs::path path = fs::canonical(header.path());
  const fs::path includer = fs::canonical(include.file->path());
  if (installation_of(path) != installation_of(includer)) return true;
  return !is_named(header) && !is_inside(path, project_of(includer));
}

bool source_tree::is_of_library(const source_file& file, const unit& within) const {
  for (const source_file* each = &file; within.include_of(*each) != nullptr;
       each = within.include_of(*each)->file) {
    if (is_library_header(*within.include_of(*each), *each)) return true;
  }
  return false;
}

void source_tree::note_links_out() {
  for (const fs::path& link : links_to_folders_) {
    std::error_code error;
    for (fs::recursive_directory_iterator each(link, error), end; !error && each != end;
         each.increment(error)) {
      if (!is_source(each->path()) || listed_.count(fs::canonical(each->path(), error)) != 0)
        continue;
      unread_[link] = "it links to a folder outside, which is not followed; name that folder too";
      break;
    }
  }
}

void source_tree::list(const std::string& path) {
  const auto add = [&](const fs::path& file) {
    const fs::path canonical = fs::canonical(file);
    if (listed_.emplace(canonical, file).second) by_file_name_.emplace(file.filename(), canonical);
  };
  try {
    if (!fs::is_directory(path)) {
      text_of(path);
      add(path);
      return;
    }
    for (fs::recursive_directory_iterator each(path), end; each != end; ++each) {
      if (is_hidden(each->path())) {
        each.disable_recursion_pending();
      } else if (fs::is_symlink(each->path()) && fs::is_directory(each->path())) {
        links_to_folders_.push_back(each->path());
      } else if (is_source(each->path()) && fs::is_regular_file(each->path())) {
        add(each->path());
      }
    }
  } catch (const fs::filesystem_error& problem) {
    throw std::runtime_error("Cannot read " + path + ": " + problem.code().message() + ".");
  } catch (const std::runtime_error& problem) {
    throw std::runtime_error("Cannot read " + path + ": " + problem.what() + ".");
  }
}

/// Null if there is none, or if it cannot be read.
const source_file* source_tree::file_at(const fs::path& path) const {
  const auto [known, is_new] = tried_.emplace(path, nullptr);
  std::error_code ignored;
  if (!is_new || !fs::is_regular_file(path, ignored)) return known->second;
  const fs::path canonical = fs::canonical(path);
  const std::string spelling =
      listed_.count(canonical) != 0 ? listed_.at(canonical) : path.string();
  std::unique_ptr<source_file>& file = read_[canonical];
  try {
    if (file == nullptr) file = std::make_unique<source_file>(spelling, text_of(path));
  } catch (const std::runtime_error& problem) {
    unread_[spelling] = problem.what();
  }
  return known->second = file.get();
}

std::vector<const source_file*> source_tree::find_headers(const std::string& name,
                                                          const source_file& includer,
                                                          const compile_flags& flags) const {
  // Its names are known without it.
  if (starts_with(name, "launchfit/")) return {};
  const fs::path beside = fs::path(includer.path()).parent_path();
  if (const source_file* const file = file_at(name[0] == '/' ? fs::path(name) : beside / name))
    return {file};
  for (const fs::path& folder : flags.include_folders) {
    if (const source_file* const file = file_at(folder / name)) return {file};
  }

  // The flags do not lead to it, so it is the nearest of the sources whose path ends that way.
  std::map<std::ptrdiff_t, std::vector<const source_file*>> by_nearness;
  const auto [first, last] = by_file_name_.equal_range(fs::path(name).filename());
  for (auto each = first; each != last; ++each) {
    const std::string path = each->second;
    if (path.size() <= name.size() || path.substr(path.size() - name.size() - 1) != '/' + name)
      continue;
    const source_file* const file = file_at(path);
    if (file != nullptr && file != &includer)
      by_nearness[folders_in_common(path, fs::canonical(beside.empty() ? "." : beside))].push_back(
          file);
  }
  if (by_nearness.empty()) return {};
  return by_nearness.rbegin()->second;
}

included_files source_tree::included_by(const source_file& main, const compile_flags& flags) const {
  included_files found{{{&main, nullptr}}};
  for (std::vector<const source_file*> waiting{&main}; !waiting.empty();) {
    const source_file& file = *waiting.back();
    waiting.pop_back();
    for (const node* directive : file.directives()) {
      const std::string name = name_included_by(*directive);
      if (!directive->is("preproc_include")) continue;
      const node* condition = condition_around(*directive);
      if (condition == nullptr) condition = found.conditions.at(&file);
      const std::vector<const source_file*> headers = find_headers(name, file, flags);
      found.lacks_some = found.lacks_some || (headers.empty() && !is_library_name(name));
      for (const source_file* header : headers) {
        if (is_library_header(*directive, *header)) continue;
        if (found.conditions.emplace(header, condition).second) waiting.push_back(header);
      }
    }
  }
  return found;
}

std::vector<const source_file*> source_tree::files_that_mention(std::string_view name) const {
  std::vector<const source_file*> found;
  for (const auto& [path, spelling] : listed_) {
    try {
      if (unread_.count(spelling) == 0 && holds(text_of(path), name) && file_at(path) != nullptr)
        found.push_back(file_at(path));
    } catch (const std::runtime_error& problem) {
      unread_[spelling] = problem.what();
    }
  }
  return found;
}

bool source_tree::is_named(const source_file& file) const {
  return listed_.count(fs::canonical(file.path())) != 0;
}

std::string source_tree::unnamed_includer_of(const source_file& file) const {
  const fs::path path = fs::canonical(file.path());
  if (!is_header(path)) return "";
  for (const fs::path& each : project_around(file).includers_of(path)) {
    if (listed_.count(each) == 0 && !is_header(each)) return each;
  }
  return "";
}

std::string source_tree::unnamed_file_that_mentions(const std::string& word,
                                                    const source_file& near) const {
  for (const fs::path& each : project_around(near).files()) {
    std::string text;
    if (listed_.count(each) != 0) continue;
    read_whole_file(each, text);
    if (!places_of_word(word, text).empty()) return each;
  }
  return "";
}

const include_index& source_tree::project_around(const source_file& file) const {
  const fs::path project = project_of(fs::canonical(file.path()));
  return projects_.try_emplace(project, project).first->second;
}

std::vector<const unit*> source_tree::units_with(const source_file& file) const {
  std::vector<const unit*> found;
  for (const unit& each : units_) {
    if (each.reaches(file)) found.push_back(&each);
  }
  return found;
}

}  // namespace cli::sites
