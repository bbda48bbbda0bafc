// The audit's findings, for people and for programs.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "src/audit/judge.hpp"

namespace cli {

struct audit_report {
  std::vector<device_findings> devices;
  std::vector<std::string> notes;
  bool from_trace = false;
  std::map<std::string, std::string> unjudged;  ///< As in the inventory.

  int exit_code() const;
  void print(std::ostream& out) const;
  void print_json(std::ostream& out) const;
};

}  // namespace cli
