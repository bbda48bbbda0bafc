// The launchfit command.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <launchfit/model/dims.hpp>
#include <optional>
#include <string>
#include <vector>

namespace cli {

constexpr int exit_fits = 0;
constexpr int exit_does_not_fit = 1;
constexpr int exit_bad_usage = 2;

int run(int argc, const char* const* argv, std::ostream& out, std::ostream& err);

// The subcommands return an exit code, and throw on bad input.

struct devices_options {
  std::optional<std::string> device;
  bool json = false;
};

int run_devices(const devices_options& options, std::ostream& out);

struct plan_options {
  std::string device;
  int registers = 0;
  std::optional<launchfit::extents> block;
  std::int64_t shared_bytes = 0;
  std::int64_t static_shared_bytes = 0;
  int launch_bounds = 1024;
  std::int64_t items = std::int64_t{1} << 20;
  bool strided = false;
  bool wide_index = false;
  bool json = false;
};

int run_plan(const plan_options& options, std::ostream& out);

struct source_options {
  std::vector<std::string> paths;
  std::vector<std::string> flags;  ///< The compiler's.
  std::string compile_commands;    ///< If empty, it is looked for.
};

struct audit_options {
  std::vector<std::string> files;
  std::vector<std::string> devices;
  std::string trace;
  source_options sources;
  std::optional<launchfit::extents> block = launchfit::extents(1024);
  bool is_block_given = false;
  std::optional<std::int64_t> shared_bytes;
  std::string filter;
  std::vector<std::string> excluded;
  std::optional<std::string> baseline;
  std::string toolkit;
  bool split = false;
  bool json = false;
};

int run_audit(const audit_options& options, std::ostream& out);

struct migrate_options {
  source_options sources;
  std::vector<std::string> binaries;
  std::vector<std::string> devices;
  std::string toolkit;
  bool write = false;
  bool json = false;
};

int run_migrate(const migrate_options& options, std::ostream& out, std::ostream& err);

struct run_options {
  std::vector<std::string> command;
  std::optional<std::string> device;
  std::vector<std::string> code;
  std::string toolkit;
  std::string rescue = "needed";
  std::optional<std::string> record;
};

/// This process becomes the program, so it returns only if that cannot start.
int run_program(const run_options& options, std::ostream& err);

}  // namespace cli
