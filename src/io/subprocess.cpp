#include "src/io/subprocess.hpp"

#include <sys/socket.h>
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

#include "src/io/strings.hpp"

namespace cli {

std::vector<std::string> folders_on_path() {
  std::istringstream entries(environment_variable("PATH"));
  std::vector<std::string> folders;
  for (std::string entry; std::getline(entries, entry, ':');) {
    if (!entry.empty()) folders.push_back(entry);
  }
  return folders;
}

bool is_program(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

std::string find_program(const std::string& name) {
  for (std::string& candidate : folders_on_path()) {
    candidate += '/' + name;
    if (is_program(candidate)) return candidate;
  }
  return "";
}

subprocess::subprocess(std::vector<std::string> command, const std::string& directory,
                       const descriptor* input)
    : errors_(file_in_memory()) {
  const auto fail = [&] {
    return std::runtime_error("cannot run " + command[0] + ": " + std::strerror(errno));
  };
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw fail();
  output_.reset(fdopen(ends[0], "r"));

  std::vector<char*> arguments(command.size() + 1);
  std::transform(command.begin(), command.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  pid_ = fork();
  if (pid_ == 0) {
    dup2(input != nullptr ? input->number() : ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    dup2(errors_.number(), STDERR_FILENO);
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

void subprocess::write(std::string_view bytes) const {
  send(fileno(output_.get()), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

std::string subprocess::read_line() const {
  std::string line;
  for (int c = 0; c != '\n' && (c = getc_unlocked(output_.get())) != EOF;)
    line += static_cast<char>(c);
  return line;
}

void subprocess::for_each_line(const std::function<void(std::string_view)>& visit) const {
  shutdown(fileno(output_.get()), SHUT_WR);
  for (std::string line; !(line = read_line()).empty();) visit(line);
}

subprocess::ending subprocess::wait() {
  int status = -1;
  waitpid(pid_, &status, 0);
  pid_ = -1;

  std::string errors(500, '\0');
  const ssize_t size = pread(errors_.number(), errors.data(), errors.size(), 0);
  errors.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
  std::replace(errors.begin(), errors.end(), '\n', ' ');
  errors.erase(errors.find_last_not_of(' ') + 1);
  errors.erase(0, errors.find_first_not_of(' '));
  if (WIFSIGNALED(status)) errors += " (killed by signal " + std::to_string(WTERMSIG(status)) + ")";
  return {WIFEXITED(status) && WEXITSTATUS(status) == 0, errors};
}

}  // namespace cli
