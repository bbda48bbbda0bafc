// What `launchfit run`'s helper and the preloaded library share. Both come from one build.
//
// The environment names the helper's socket, which takes one question a connection. It is an
// abstract socket, so there is no file to make or to leave behind.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <climits>
#include <cstdio>

#include "src/protocol/connection.hpp"
#include "src/remedy/remedy.hpp"

namespace cli::protocol {

/// Its value starts with the program's process ID.
constexpr const char* socket_variable = "LAUNCHFIT_RUN";

enum class rescue_mode { needed, always, never };

using counter = std::atomic<std::uint64_t>;

/// Every process maps this. Counted here, nothing is lost if one is killed.
struct shared_page {
  rescue_mode rescue = rescue_mode::needed;
  bool has_board = false;
  launchfit::device_limits board;

  char trace_path[PATH_MAX] = {};  ///< Empty without --record.
  dev_t trace_device = 0;
  ino_t trace_inode = 0;

  /// Threads count apart, so that they do not contend for a cache line.
  struct alignas(64) lane {
    counter launches;
  };
  lane lanes[256];
  counter lanes_taken;
  counter split;
  counter failed;
  counter exempt;  ///< Launches of NVIDIA's libraries, which --device leaves alone.
  counter unrecorded;

  bool records() const { return trace_path[0] != '\0'; }
};

// A question's first field is one of these, and the rest follow. One with no field says that the
// program is ending, and is answered once the summary is out.

/// -> the descriptor of the shared_page
constexpr const char* ask_page = "page";
/// symbol, library -> board_figures
constexpr const char* ask_figures = "figures";
/// symbol, loaded_code, a file or nothing, an image or nothing -> split_verdict
constexpr const char* ask_verdict = "verdict";
/// recorded_kernel, site_totals, symbol, and for each caller its file and offset -> where the trace
/// has the totals, or 0
constexpr const char* ask_site = "site";
/// launch_report, symbol, file, and then the fields of its split_verdict ->
constexpr const char* ask_report = "report";
/// From another `launchfit run`, which takes over the processes below it.
constexpr const char* ask_to_nest = "nest";

struct board_figures {
  bool is_exempt = false;
  bool is_known = false;  ///< --code has the kernel.
  launchfit::kernel_resources resources;
};

/// How the driver came by the code that runs.
struct loaded_code {
  int sm = 0;
  bool may_prefer_ptx = false;
  int virtual_sm = 0;
};

/// A launch that was rescued, or that fails for its size.
struct launch_report {
  launch_shape asked;
  launchfit::device_limits gpu;  ///< Whose limits decided.
  launchfit::kernel_resources kernel;
  int max_dynamic_shared = 0;
  bool fits = false;
  remedy mended_by;
  bool is_rescued = false;
};

struct recorded_kernel {
  int sm = 0;
  int registers = 0;
  launchfit::dims block;
};

/// All launches of one kernel, with one block, from one place in one process.
struct site_totals {
  launchfit::dims grid;  ///< The largest, as is the next.
  unsigned shared_bytes = 0;
  unsigned long long launches = 0;

  /// As members of a JSON object. The length is fixed, so that a launch can update the trace in
  /// place.
  std::string text() const {
    char text[128];
    (void)std::snprintf(text, sizeof text,
                        R"("grid": [%10u, %10u, %10u], "shared memory": %10u, "launches": %20llu)",
                        grid.x, grid.y, grid.z, shared_bytes, launches);
    return text;
  }
};

/// The launch bounds, and then for each obstacle its kind, its count of names, and those.
inline void append(const split_verdict& verdict, message& fields) {
  fields.push_back(bytes_of(verdict.launch_bounds));
  for (const split_obstacle& each :
       {verdict.why_not[0], verdict.why_not[1], verdict.why_not[2], verdict.unexamined}) {
    fields.insert(fields.end(), {bytes_of(each.kind), bytes_of(each.names.size())});
    fields.insert(fields.end(), each.names.begin(), each.names.end());
  }
}

inline split_verdict verdict_in(const message& fields, std::size_t next = 0) {
  const auto read = [&](split_obstacle& obstacle) {
    obstacle.kind = from_bytes<split_obstacle::kind_type>(fields.at(next++));
    for (auto count = from_bytes<std::size_t>(fields.at(next++)); count > 0; --count)
      obstacle.names.push_back(fields.at(next++));
  };
  split_verdict verdict;
  verdict.launch_bounds = from_bytes<int>(fields.at(next++));
  for (split_obstacle& each : verdict.why_not) read(each);
  read(verdict.unexamined);
  return verdict;
}

}  // namespace cli::protocol
