#include "src/run/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "src/io/digits.hpp"
#include "src/io/filesystem.hpp"
#include "src/io/strings.hpp"

namespace cli::run {
namespace {

/// Empty if it has gone, or is another user's.
std::string contents_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// The numbers that name entries of a folder of /proc.
std::vector<int> numbers_in(const char* folder) {
  std::vector<int> numbers;
  std::error_code error;
  for (fs::directory_iterator each(folder, error), end; !error && each != end;
       each.increment(error)) {
    if (const auto number = parse_digits(each->path().filename(), INT32_MAX))
      numbers.push_back(static_cast<int>(*number));
  }
  return numbers;
}

void point_at_nothing(int stream) {
  const descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  dup2(nothing.number(), stream);
}

void detach() {
  setsid();
  // A scheduler signals every process of a job, and the program may go on after that.
  for (int signal = 1; signal < NSIG; ++signal)
    (void)std::signal(signal, signal == SIGCHLD ? SIG_DFL : SIG_IGN);
  point_at_nothing(STDIN_FILENO);
  point_at_nothing(STDOUT_FILENO);
  // All of launchfit's own close on exec.
  for (const int each : numbers_in("/proc/self/fd")) {
    if (each > STDERR_FILENO && fcntl(each, F_GETFD) == 0) close(each);
  }
}

/// Then an orphan would become the program's child.
bool adopts_orphans() {
  int is_subreaper = 0;
  prctl(PR_GET_CHILD_SUBREAPER, &is_subreaper);
  return getpid() == 1 || is_subreaper != 0;
}

}  // namespace

void reserve_standard_streams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

void start_helper(const std::function<void()>& work) {
  // A child that sends no signal when it ends is one that wait() does not see. It starts the helper
  // with a proper fork, and then leaves it an orphan, or else stays as its parent.
  const bool stays = adopts_orphans();
  long between = syscall(SYS_clone, 0, 0, 0, 0, 0);
  if (between < 0 && errno == EINVAL) between = fork();  // qemu has no such children.
  if (between == 0) {
    detach();
    const pid_t helper = fork();
    if (helper == 0) work();
    if (helper > 0 && stays) {
      point_at_nothing(STDERR_FILENO);
      waitpid(helper, nullptr, 0);
    }
    _exit(helper < 0 ? errno : 0);
  }
  int status = 0;
  if (between > 0 && !stays) waitpid(static_cast<pid_t>(between), &status, __WALL);
  if (between < 0 || WEXITSTATUS(status) != 0) {
    throw std::runtime_error(std::string("Cannot start a process: ") +
                             std::strerror(between < 0 ? errno : WEXITSTATUS(status)) + ".");
  }
}

int become(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  std::transform(command.begin(), command.end(), arguments.begin(),
                 [](std::string& word) { return word.data(); });
  execvp(arguments[0], arguments.data());
  return errno == ENOENT ? 127 : 126;
}

program_watch::program_watch() : status_(open("/proc/self/status", O_RDONLY | O_CLOEXEC)) {}

bool program_watch::has_ended() const {
  std::string status(4096, '\0');
  if (pread(status_.number(), status.data(), status.size(), 0) <= 0) return true;
  // The first thread is a zombie as soon as it ends, though others may run on.
  return (holds(status, "\nState:\tZ") && holds(status, "\nThreads:\t1\n")) ||
         holds(status, "\nState:\tX");
}

bool has_descendants(const std::string& name, const std::string& value,
                     const std::string& library) {
  const std::vector<int> processes = numbers_in("/proc");
  return std::any_of(processes.begin(), processes.end(), [&](int each) {
    const fs::path process = "/proc/" + std::to_string(each);
    const std::string environment = contents_of(process / "environ");
    if (holds(environment, name + '=')) return holds(environment, name + '=' + value);
    return holds(contents_of(process / "maps"), library);
  });
}

void release_standard_error() {
  struct stat status{};
  if (fstat(STDERR_FILENO, &status) != 0 || !S_ISREG(status.st_mode))
    point_at_nothing(STDERR_FILENO);
}

}  // namespace cli::run
