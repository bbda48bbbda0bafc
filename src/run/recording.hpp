// The trace that `launchfit run --record` writes.
//
// Nothing of launchfit's runs between the program's end and its parent's learning of that. So the
// file is whole at every moment: a new site is added before its launch goes on, and each later
// launch updates the site's totals in place.
#pragma once

#include <set>

#include "src/protocol/messages.hpp"
#include "src/run/source_lines.hpp"

namespace cli::run {

class recording {
 public:
  /// Starts an empty trace, and names it in the page. Throws std::runtime_error with the cause.
  recording(const std::string& path, protocol::shared_page& page);

  /// Returns where the totals are, or 0 if the trace or the disk is full.
  off_t add(const protocol::recorded_kernel& kernel, const protocol::site_totals& totals,
            const std::string& symbol, const std::vector<caller>& callers);

  void sync() const { fsync(file_.number()); }

 private:
  descriptor file_;
  off_t end_of_events_;
  std::size_t events_ = 0;
  std::set<int> architectures_;
  source_lines lines_;
};

}  // namespace cli::run
