// Runs a program with its arguments as given, never through a shell.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "src/io/open_file.hpp"

namespace cli {

/// The first executable of that name on the PATH, then in `folders`; or empty.
std::string find_program(const std::string& name, const std::vector<std::string>& folders = {});

class subprocess {
 public:
  /// `command[0]` is the program's path. It runs in `directory`, if that is given.
  explicit subprocess(std::vector<std::string> command, const std::string& directory = "");
  ~subprocess();
  subprocess(const subprocess&) = delete;
  subprocess& operator=(const subprocess&) = delete;

  /// Reads its output to the end. Each line comes with its line end.
  void for_each_line(const std::function<void(std::string_view)>& visit) const;

  struct ending {
    bool succeeded;
    std::string errors;  ///< The start of its standard error, on one line.
  };

  /// Call it once, after reading the output to its end.
  ending wait();

 private:
  pid_t pid_ = -1;
  file_pointer output_;
  file_pointer errors_;
};

}  // namespace cli
