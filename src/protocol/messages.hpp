// What `launchfit run`'s helper and the preloaded library share. Both come from one build.
//
// The environment names the helper's socket, which takes one question a connection. It is an
// abstract socket, so there is no file to make or to leave behind.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <climits>
#include <cstdio>

#include "src/protocol/fields.hpp"
#include "src/remedy/remedy.hpp"

namespace cli::protocol {

/// Its value starts with the program's process ID.
constexpr const char* socket_variable = "LAUNCHFIT_RUN";

enum class rescue_mode { needed, always, never };

using counter = std::atomic<std::uint64_t>;

/// Every process maps this. Counted here, nothing is lost if one is killed.
struct shared_page {
  rescue_mode rescue = rescue_mode::needed;
  remedy::kind_type only_remedy = remedy::none;
  bool has_names_to_shrink = false;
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
  counter rescued[remedy::kinds];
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
/// the same -> twin_verdict
constexpr const char* ask_twin_verdict = "twin verdict";
/// the same, twin_spec -> twin_code
constexpr const char* ask_twin = "twin";
/// symbol -> whether --shrink names it
constexpr const char* ask_to_shrink = "shrink";
/// recorded_kernel, site_totals, symbol, and for each caller its file and offset -> where the trace
/// has the totals, or 0
constexpr const char* ask_site = "site";
/// kernel_report ->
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

struct twin_code {
  twin_obstacle failure;
  std::string ptx;
  std::vector<std::uint32_t> parameter_offsets;  ///< Of the original's own.
  std::uint32_t parameter_bytes = 0;
  std::vector<std::string> variables;  ///< Whose addresses it takes.
};

inline auto members(twin_code& all) {
  return std::tie(all.failure, all.ptx, all.parameter_offsets, all.parameter_bytes, all.variables);
}

/// What is known of a launch that the driver turned down, and not for its size.
struct rejection {
  bool is_about_the_launch = false;   ///< And not about earlier work, or its stream.
  std::int64_t argument_bytes = -1;   ///< If it has a buffer of arguments.
  std::int64_t parameter_bytes = -1;  ///< If the driver says.
};

struct launch_report {
  enum outcome_type { too_large, rejected, refused_opt_in, rescued };

  launch_shape asked;
  launchfit::device_limits gpu;  ///< Whose limits decided.
  launchfit::kernel_resources kernel;
  int max_dynamic_shared = 0;
  outcome_type outcome = too_large;
  bool fits = false;
  remedy mended_by;
  bool was_remedy_tried = false;
  int spill_bytes = 0;
  rejection by_driver;

  /// A kernel gets one report on each.
  int topic() const {
    if (outcome == rescued) return rescued + mended_by.kind;
    return outcome == too_large && asked.is_empty() ? rescued : outcome;
  }
};

struct kernel_report {
  launch_report launch;
  std::string symbol;
  std::string file;   ///< That holds the kernel, if it is known.
  std::string error;  ///< The driver's own words.
  split_verdict proof;
  twin_verdict twins;
};

inline auto members(kernel_report& all) {
  return std::tie(all.launch, all.symbol, all.file, all.error, all.proof, all.twins);
}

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

}  // namespace cli::protocol
