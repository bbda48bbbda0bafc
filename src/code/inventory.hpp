// The kernels that the audited files hold.
#pragma once

#include <algorithm>
#include <launchfit/model/kernel_resources.hpp>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "src/code/module.hpp"

namespace cli {

enum class code_origin {
  linked,
  linker_log,
  relocatable,   ///< Linking can still raise its registers to those of the functions it calls.
  compiled_ptx,  ///< By the ptxas at hand, and not by the board's driver.
  log,
  garbled_log,  ///< The log names the kernel, but its figures cannot be told from another's.
};

/// One kernel, compiled for one architecture.
struct kernel_build {
  architecture target;  ///< sm_0 if a log does not say.
  int virtual_sm = 0;   ///< Of the PTX that it was compiled from. A log does not say.
  code_origin origin = code_origin::linked;
  launchfit::kernel_resources resources;
  std::optional<int> launch_bounds;
  std::optional<int> stack_bytes;
  std::optional<int> spill_bytes;  ///< Stores. A binary does not record them.
  std::size_t file = 0;
  std::optional<std::size_t> module;  ///< A log does not say.

  bool is_from_log() const {
    return origin == code_origin::linker_log || origin == code_origin::log ||
           origin == code_origin::garbled_log;
  }
};

struct kernel_code {
  std::vector<kernel_build> builds;
  std::set<architecture> ptx;
  std::size_t first_file = 0;
  std::vector<std::size_t> modules;  ///< Those that define it. A log has none.
};

struct audited_file {
  std::string path;
  bool is_packaged = false;  ///< In an archive or a Python package, so built by others.
  std::set<architecture> machine_code;
  std::set<architecture> ptx;

  bool has_code() const { return !machine_code.empty() || !ptx.empty(); }
};

/// Of a key of `inventory::kernels`, which keep_namesakes_apart() may have made longer.
inline std::string symbol_of(const std::string& key) { return key.substr(0, key.find('@')); }

/// What is added belongs to the last of `files`, and of `modules` unless it comes from a log.
struct inventory {
  std::vector<audited_file> files;
  std::vector<code_module> modules;
  std::map<std::string, kernel_code> kernels;  ///< By symbol.
  std::vector<std::string> notes;
  std::map<std::string, std::string> unjudged;  ///< Code that could not be read, and why.
  std::set<std::string> unlisted;  ///< Those of `unjudged` whose kernels are not even known.

  void add_note(const std::string& note) {
    if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(note);
  }

  void add_unjudged(const std::string& where, const std::string& why,
                    bool are_kernels_listed = false) {
    constexpr std::size_t max_letters = 400;
    std::string& all = unjudged[where];
    if (all.size() < max_letters && all.find(why) == std::string::npos)
      all += all.empty() ? why : "; " + why;
    if (!are_kernels_listed) unlisted.insert(where);
  }

  void add_module(code_module module) {
    module.input = files.size() - 1;
    modules.push_back(std::move(module));
  }

  void add_build(const std::string& symbol, kernel_build build) {
    build.file = files.size() - 1;
    if (build.origin != code_origin::compiled_ptx) files.back().machine_code.insert(build.target);
    kernel_code& code = code_of(symbol);
    if (!build.is_from_log()) {
      build.module = modules.size() - 1;
      note_module(code);
    }
    code.builds.push_back(build);
  }

  void add_ptx(const std::string& symbol, architecture target) {
    files.back().ptx.insert(target);
    kernel_code& code = code_of(symbol);
    code.ptx.insert(target);
    note_module(code);
  }

 private:
  kernel_code& code_of(const std::string& symbol) {
    return kernels.try_emplace(symbol, kernel_code{{}, {}, files.size() - 1}).first->second;
  }

  void note_module(kernel_code& code) const {
    if (code.modules.empty() || code.modules.back() != modules.size() - 1)
      code.modules.push_back(modules.size() - 1);
  }
};

// The readers throw std::runtime_error with the cause; the caller names the file.

void read_binary(const std::shared_ptr<const mapped_file>& file, inventory& found);

void read_ptxas_log(const std::string& path, inventory& found);

}  // namespace cli
