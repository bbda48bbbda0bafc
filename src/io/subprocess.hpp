// Runs a program with its arguments as given, never through a shell.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "src/io/descriptor.hpp"
#include "src/io/open_file.hpp"

namespace cli {

std::vector<std::string> folders_on_path();
bool is_program(const std::string& path);

/// The first program of that name on the PATH; or empty.
std::string find_program(const std::string& name);

class subprocess {
 public:
  /// `command[0]` is the program's path. It runs in `directory`, if that is given. Its standard
  /// input is `input`, or else what `write` sends.
  explicit subprocess(std::vector<std::string> command, const std::string& directory = "",
                      const descriptor* input = nullptr);
  ~subprocess();
  subprocess(const subprocess&) = delete;
  subprocess& operator=(const subprocess&) = delete;

  void write(std::string_view bytes) const;
  /// With its line end. Empty at the end of the output.
  std::string read_line() const;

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
  descriptor errors_;
};

}  // namespace cli
