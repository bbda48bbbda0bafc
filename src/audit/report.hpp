// The audit's findings, for people and for programs.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "src/audit/findings.hpp"
#include "src/io/json.hpp"

namespace cli::audit {

struct outcome_words {
  outcome result;
  const char* key;
  const char* cell;
  const char* in_summary;
};

constexpr outcome_words outcomes[] = {
    {outcome::fails, "fails", "FAILS", "failing"},
    {outcome::likely_fails, "likely_fails", "estimate: fails", "estimated to fail"},
    {outcome::unknown, "unknown", "unknown", "unknown"},
    {outcome::likely_fits, "likely_fits", "estimate: fits", "estimated to fit"},
    {outcome::fits, "fits", "fits", "fitting"},
};

inline const outcome_words& words_for(outcome result) {
  return outcomes[static_cast<std::size_t>(result)];
}

json finding_to_json(const finding& item);

/// A sentence with the kernel, its verdict and the cause.
std::string headline_of(const finding& item, const std::string& device);

struct report {
  std::vector<device_findings> devices;
  std::vector<std::string> notes;
  bool from_trace = false;
  std::map<std::string, std::string> unjudged;  ///< As in the inventory.

  int exit_code() const;
  void print(std::ostream& out) const;
  void print_sites(std::ostream& out) const;
  void print_json(std::ostream& out) const;
  void print_sarif(std::ostream& out) const;

 private:
  void print_notes(std::ostream& out) const;
};

}  // namespace cli::audit
