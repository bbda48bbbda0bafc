// The command line: its flags, its help, and its exit status.
#pragma once

#include <iosfwd>

namespace cli {

int run_command_line(int argc, const char* const* argv, std::ostream& out, std::ostream& err);

}  // namespace cli
