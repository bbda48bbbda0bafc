// What `launchfit run`'s helper and the preloaded library share. Both come from one build.
//
// The environment names the helper's socket, which takes one question a connection. It is an
// abstract socket, so there is no file to make or to leave behind.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <climits>
#include <cstdio>
#include <launchfit/model.hpp>

#include "src/analysis/split_verdict.hpp"
#include "src/code/loader.hpp"
#include "src/run/connection.hpp"

namespace run_protocol {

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
/// symbol, loader, a file or nothing, an image or nothing -> split_verdict
constexpr const char* ask_verdict = "verdict";
/// recorded_kernel, site_totals, symbol, and for each caller its file and offset -> where the trace
/// has the totals, or 0
constexpr const char* ask_site = "site";
/// what makes it a repeat, the text ->
constexpr const char* ask_report = "report";
/// From another `launchfit run`, which takes over the processes below it.
constexpr const char* ask_to_nest = "nest";

struct board_figures {
  bool is_exempt = false;
  bool is_known = false;  ///< --code has the kernel.
  launchfit::kernel_resources resources;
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

inline message message_of(const cli::split_verdict& verdict) {
  return {verdict.why_not[0], verdict.why_not[1], verdict.why_not[2], verdict.obstacle,
          bytes_of(verdict.launch_bounds)};
}

inline cli::split_verdict verdict_in(const message& reply) {
  return {{reply.at(0), reply.at(1), reply.at(2)}, reply.at(3), from_bytes<int>(reply.at(4))};
}

}  // namespace run_protocol
