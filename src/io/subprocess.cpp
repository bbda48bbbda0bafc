#include "src/io/subprocess.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <stdexcept>

namespace cli {

std::string find_program(const std::string& name, const std::vector<std::string>& folders) {
  const char* const path = std::getenv("PATH");
  std::istringstream entries(path != nullptr ? path : "");
  std::vector<std::string> search;
  for (std::string entry; std::getline(entries, entry, ':');) search.push_back(entry);
  search.insert(search.end(), folders.begin(), folders.end());

  for (std::string& candidate : search) {
    if (candidate.empty()) continue;
    candidate += '/' + name;
    struct stat status{};
    const bool is_file = stat(candidate.c_str(), &status) == 0 && S_ISREG(status.st_mode);
    if (is_file && access(candidate.c_str(), X_OK) == 0) return candidate;
  }
  return "";
}

subprocess::subprocess(std::vector<std::string> command, const std::string& directory)
    : errors_(std::tmpfile()) {
  const auto fail = [&] {
    return std::runtime_error("cannot run " + command[0] + ": " + std::strerror(errno));
  };
  int ends[2];
  if (!errors_ || pipe2(ends, O_CLOEXEC) != 0) throw fail();
  output_.reset(fdopen(ends[0], "r"));

  std::vector<char*> arguments(command.size() + 1);
  std::transform(command.begin(), command.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  pid_ = fork();
  if (pid_ == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(fileno(errors_.get()), STDERR_FILENO);
    if (directory.empty() || chdir(directory.c_str()) == 0) execv(arguments[0], arguments.data());
    std::perror(arguments[0]);
    _exit(127);
  }
  close(ends[1]);
  if (pid_ < 0) throw fail();
}

subprocess::~subprocess() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void subprocess::for_each_line(const std::function<void(std::string_view)>& visit) const {
  std::string line;
  for (int c = getc_unlocked(output_.get()); c != EOF; c = getc_unlocked(output_.get())) {
    line += static_cast<char>(c);
    if (c != '\n') continue;
    visit(line);
    line.clear();
  }
  if (!line.empty()) visit(line);
}

subprocess::ending subprocess::wait() {
  int status = -1;
  waitpid(pid_, &status, 0);
  pid_ = -1;

  std::string errors(500, '\0');
  (void)std::fseek(errors_.get(), 0, SEEK_SET);
  errors.resize(std::fread(errors.data(), 1, errors.size(), errors_.get()));
  std::replace(errors.begin(), errors.end(), '\n', ' ');
  errors.erase(errors.find_last_not_of(' ') + 1);
  errors.erase(0, errors.find_first_not_of(' '));
  if (WIFSIGNALED(status)) errors += " (killed by signal " + std::to_string(WTERMSIG(status)) + ")";
  return {WIFEXITED(status) && WEXITSTATUS(status) == 0, errors};
}

}  // namespace cli
