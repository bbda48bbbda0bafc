// What a migration did, for people and for programs.
#pragma once

#include <iosfwd>

#include "src/migrate/decide.hpp"

namespace cli::migrate {

struct report : migration {
  std::vector<std::string> changed_files;
  std::map<std::string, std::string> unread;
  std::vector<std::string> notes;
  bool is_written = false;

  int exit_code() const;
  void print(std::ostream& out) const;
  void print_json(std::ostream& out) const;
};

}  // namespace cli::migrate
