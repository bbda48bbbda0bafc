// The sources that the user named, and the translation units that they make.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "src/sites/includers.hpp"
#include "src/sites/launchers.hpp"
#include "src/sites/source_options.hpp"
#include "src/sites/unit.hpp"

namespace cli::sites {

/// A file and the project's headers that it includes, in any build.
struct included_files {
  std::map<const source_file*, const node*> conditions;  ///< The #if that each is under, or null.
  bool lacks_some = false;
};

class source_tree {
 public:
  /// Throws std::runtime_error if a path, or the compile commands, cannot be read. Those are also
  /// looked for near `binaries`.
  source_tree(const source_options& options, const std::vector<std::string>& binaries);

  /// The files that may launch a kernel: the named ones by their paths, and then those they
  /// include.
  const std::vector<const source_file*>& launching_files() const { return launching_; }
  std::vector<const unit*> units_with(const source_file& file) const;
  bool is_named(const source_file& file) const;

  included_files included_by(const source_file& main, const compile_flags& flags) const;
  /// Among those that were named.
  std::vector<const source_file*> files_that_mention(std::string_view name) const;
  /// A source of the same project that includes the file and was not named. Empty if none.
  std::string unnamed_includer_of(const source_file& file) const;
  /// The same, for one that has this word.
  std::string unnamed_file_that_mentions(const std::string& word, const source_file& near) const;
  const include_index& project_around(const source_file& file) const;

  /// CUDA's, and then the user's.
  const std::vector<launcher>& launchers() const { return launchers_; }
  /// The names for which some file asks CUDA for more than the usual dynamic shared memory.
  const std::set<std::string>& opted_in() const { return opted_in_; }

  /// Files in the named folders that could not be read, and why.
  const std::map<std::string, std::string>& unread() const { return unread_; }
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void list(const std::string& path);
  void note_links_out();
  flags_by_file read_commands(const source_options& options,
                              const std::vector<std::string>& binaries);
  void add_included_files();
  bool is_library_header(const node& include, const source_file& header) const;
  bool is_of_library(const source_file& file, const unit& within) const;
  const source_file* file_at(const fs::path& path) const;
  std::vector<const source_file*> find_headers(const std::string& name, const source_file& includer,
                                               const compile_flags& flags) const;

  std::map<fs::path, std::string> listed_;  ///< From canonical paths to the user's spelling.
  std::multimap<std::string, fs::path> by_file_name_;
  std::vector<fs::path> links_to_folders_;
  // Files are read when they are first needed.
  mutable std::map<fs::path, std::unique_ptr<source_file>> read_;
  mutable std::map<std::string, const source_file*> tried_;
  mutable std::map<fs::path, include_index> projects_;
  std::vector<const source_file*> launching_;
  std::deque<unit> units_;
  std::vector<launcher> launchers_ = cuda_launchers();
  std::set<std::string> opted_in_;
  mutable std::map<std::string, std::string> unread_;
  std::vector<std::string> notes_;
};

}  // namespace cli::sites
