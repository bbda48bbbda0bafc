// `launchfit run` becomes the user's program. So the program has the process ID, the parent, the
// signals, the terminal and the streams that it would have had, and nothing has to be passed on.
// A helper stays beside it, in a session of its own, and is not a child that it could wait for.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "src/io/descriptor.hpp"

namespace cli::run {

/// Keeps a closed standard stream's number from being given to a file. It is closed again for the
/// program.
void reserve_standard_streams();

/// Runs that in a new process, which has none of the program's descriptors but standard error.
void start_helper(const std::function<void()>& work);

/// Returns only if the program cannot start, with a shell's status for that, and sets errno.
int become(std::vector<std::string> command);

/// Made by the process that becomes the program, and asked by the helper.
class program_watch {
 public:
  program_watch();
  bool has_ended() const;

 private:
  descriptor status_;
};

/// Whether some process still runs that the program started, by its `NAME=value`. One that has
/// written over its environment, as to set its title, counts if it has that library.
bool has_descendants(const std::string& name, const std::string& value, const std::string& library);

/// So that whoever reads a pipe sees its end.
void release_standard_error();

}  // namespace cli::run
