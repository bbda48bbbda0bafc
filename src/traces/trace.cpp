#include "src/traces/trace.hpp"

#include "src/io/progress.hpp"
#include "src/io/strings.hpp"
#include "src/traces/launch_list.hpp"

namespace cli {
namespace {

constexpr std::size_t max_token_bytes = std::size_t{16} << 20U;

/// Nsight Compute's report follows the output of the program, which may start with anything.
bool is_json(std::string_view start) {
  return trimmed(start).find_first_of("{[") == 0 && !holds(start, "\n==PROF==");
}

}  // namespace

std::vector<traced_launch> read_trace(const std::string& path) {
  progress_line progress;
  bool as_json = false;
  std::size_t total_bytes = 0;
  std::size_t token_bytes = 0;  // The JSON parser would buffer a token of any length.
  text_stream text(path, [&](std::size_t bytes) {
    total_bytes += bytes;
    token_bytes += bytes;
    if (as_json && token_bytes > max_token_bytes)
      throw std::runtime_error("it holds a value longer than 16 MiB");
    progress.show(std::to_string(total_bytes / 1000000) + " MB so far, reading " + path);
  });
  if (text.peek().empty()) throw std::runtime_error("it is empty");
  as_json = is_json(text.peek());
  return as_json ? read_profiler_trace(text, token_bytes) : read_nsight_csv(text);
}

}  // namespace cli
