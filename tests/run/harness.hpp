// Runs the real command in a shell, since it takes over its process's signals and streams.
#pragma once

#include <sys/wait.h>

#include "src/io/scratch_folder.hpp"
#include "tests/cli/harness.hpp"
#include "tests/support/temporary_file.hpp"

/// A folder to work in, which is also the home. The programs under test are on the PATH, and $code
/// is where the samples are.
class shell {
 public:
  enum class driver { fake, real };

  explicit shell(driver which = driver::fake)
      : start_(which == driver::fake ? "export LD_LIBRARY_PATH=$code/new_driver:$LD_LIBRARY_PATH\n"
                                     : "") {}

  outcome operator()(const std::string& script) const {
    folder_.write("script", "export HOME=$PWD XDG_CACHE_HOME= LAUNCHFIT_EMULATE= code='" BUILT_DATA
                            "/preload' PATH='" PROGRAMS "':$PATH\n" +
                                start_ + script + '\n');
    const std::string command = "cd '" + folder_.path().string() + "' && bash script > out 2> err";
    const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
    return {WEXITSTATUS(status), contents("out"), contents("err")};
  }

  std::string contents(const std::string& name) const { return contents_of(path(name)); }
  std::string path(const std::string& name) const { return folder_.path() / name; }

 private:
  std::string start_;
  cli::scratch_folder folder_;
};
