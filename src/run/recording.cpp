#include "src/run/recording.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "src/io/filesystem.hpp"
#include "src/io/json.hpp"
#include "src/io/replace_file.hpp"

namespace cli::run {
namespace {

constexpr std::size_t max_events = 65536;
constexpr std::string_view opening =
    R"({"format": "launchfit-trace", "version": 1, "traceEvents": [)";

std::string on_one_line(const json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, json::error_handler_t::replace);
}

std::string closing(const std::set<int>& architectures) {
  json devices = json::array();
  for (const int sm : architectures)
    devices.push_back({{"id", sm}, {"computeMajor", sm / 10}, {"computeMinor", sm % 10}});
  return "\n], \"deviceProperties\": " + on_one_line(devices) + "}\n";
}

json text_or_null(const std::string& text) { return text.empty() ? json() : json(text); }

descriptor empty_trace(const std::string& path) {
  require_replaceable(path);
  replace_file(path, std::string(opening) + closing({}));
  return descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC));
}

}  // namespace

recording::recording(const std::string& path, protocol::shared_page& page)
    : file_(empty_trace(path)), end_of_events_(opening.size()) {
  struct stat status{};
  fstat(file_.number(), &status);
  fs::canonical(path).string().copy(page.trace_path, sizeof page.trace_path - 1);
  page.trace_device = status.st_dev;
  page.trace_inode = status.st_ino;
}

off_t recording::add(const protocol::recorded_kernel& kernel, const protocol::site_totals& totals,
                     const std::string& symbol, const std::vector<caller>& callers) {
  if (events_ == max_events) return 0;
  const json arguments{{"device", kernel.sm},
                       {"block", {kernel.block.x, kernel.block.y, kernel.block.z}},
                       {"registers per thread", kernel.registers},
                       {"library", text_or_null(calling_library(callers))},
                       {"site", text_or_null(lines_.launch_site(callers, symbol))}};
  std::string event = (events_ == 0 ? "\n" : ",\n") +
                      on_one_line({{"cat", "kernel"}, {"name", symbol}, {"args", arguments}});
  // The totals go last in the arguments, before the two closing braces.
  event.replace(event.size() - 2, 2, ", ");
  const off_t totals_offset = end_of_events_ + static_cast<off_t>(event.size());
  event += totals.text() + "}}";

  std::set<int> architectures = architectures_;
  architectures.insert(kernel.sm);
  if (!file_.write_at(end_of_events_, event + closing(architectures))) {
    const std::string as_before = closing(architectures_);
    file_.write_at(end_of_events_, as_before);
    [[maybe_unused]] const int cut =
        ftruncate(file_.number(), end_of_events_ + static_cast<off_t>(as_before.size()));
    return 0;
  }
  architectures_ = architectures;
  end_of_events_ += static_cast<off_t>(event.size());
  ++events_;
  return totals_offset;
}

}  // namespace cli::run
