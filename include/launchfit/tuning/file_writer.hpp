// Adds entries to a tuning file. A reader sees the old file or the new one, and writers take turns.
#pragma once

#ifndef _WIN32
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

#include <cstdlib>
#include <launchfit/runtime/tuning_format.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// Puts an entry in the place of the last one with its key, or at the end. Every other line stays,
/// whether or not it can be read.
LAUNCHFIT_COLD inline void put_entry(std::string& bytes, const tuning_entry& entry) {
  int old_line = 0;
  tuning_entry each;
  for (tuning_reader reader(bytes); reader.next();) {
    if (read_entry(reader.line, each) && each.key == entry.key) old_line = reader.number;
  }
  const bool has_returns = bytes.find('\r') < bytes.find('\n');
  const std::string line = text({line_of(entry), has_returns ? "\r\n" : "\n"});
  if (bytes.back() != '\n') bytes += '\n';

  std::size_t start = old_line == 0 ? bytes.size() : 0;
  for (int number = 1; number < old_line; ++number) start = bytes.find('\n', start) + 1;
  bytes.replace(start, old_line == 0 ? 0 : bytes.find('\n', start) + 1 - start, line);
}

#ifdef _WIN32
inline std::string store_entries(const std::string& /*path*/, const tuning_entry* /*entries*/,
                                 std::size_t /*count*/) {
  return "cannot be written on Windows";
}

inline bool is_same_file(const std::string& path, const std::string& other) {
  return path == other;
}
#else
class descriptor {
 public:
  explicit descriptor(int number) : number_(number) {}
  ~descriptor() {
    if (number_ >= 0) close(number_);
  }
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;

  int number() const { return number_; }

 private:
  int number_;
};

LAUNCHFIT_COLD inline std::string cannot_write() {
  return text({"cannot be written: ", std::strerror(errno)});
}

inline bool write_all(int file, const std::string& bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = write(file, bytes.data() + done, bytes.size() - done);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += static_cast<std::size_t>(written);
  }
  return true;
}

/// Writes beside the file and renames. Only the lock's holder comes here, so the draft has a fixed
/// name, and one that a killed writer left is replaced.
LAUNCHFIT_COLD inline std::string replace_file(const std::string& path, const std::string& bytes,
                                               mode_t mode) {
  char* const resolved = realpath(path.c_str(), nullptr);  // So that a link keeps pointing at it.
  if (resolved == nullptr) return cannot_write();
  const std::string target = resolved;
  std::free(resolved);

  const std::string draft = text({target, ".launchfit-draft"});
  unlink(draft.c_str());
  const descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (file.number() >= 0 && write_all(file.number(), bytes) && fchmod(file.number(), mode) == 0 &&
      fsync(file.number()) == 0 && std::rename(draft.c_str(), target.c_str()) == 0) {
    return {};
  }
  std::string problem = cannot_write();
  unlink(draft.c_str());
  return problem;
}

/// Creates the file if there is none. The entries' keys are escaped. Returns why the file was left
/// as it was, to follow its name; or nothing.
LAUNCHFIT_COLD inline std::string store_entries(const std::string& path,
                                                const tuning_entry* entries, std::size_t count) {
  for (;;) {
    const descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    struct stat held{};
    if (file.number() < 0 || fstat(file.number(), &held) != 0) return cannot_write();
    if (!S_ISREG(held.st_mode)) return "is not a regular file";
    if (flock(file.number(), LOCK_EX) != 0) {
      if (errno == EINTR) continue;
      return cannot_write();
    }
    // The lock is on the file itself, so that none is left lying about. The writer before us may
    // have replaced that file while we waited.
    struct stat named{};
    if (stat(path.c_str(), &named) != 0 || named.st_ino != held.st_ino) continue;

    std::string bytes;
    std::string problem = read_tuning_bytes(path, bytes);
    const tuning_reader old(bytes);
    if (!problem.empty() || !old.problem.empty()) return problem += old.problem;
    if (!old.has_header) {
      bytes = text({"launchfit tuning ", tuning_version,
                    "\n# GPU | kernel | registers, static shared bytes, launch bounds | work | "
                    "size, rounded up | choice | remark\n"});
    }
    for (std::size_t i = 0; i < count; ++i) put_entry(bytes, entries[i]);
    return replace_file(path, bytes, held.st_mode & 0777U);
  }
}

inline bool is_same_file(const std::string& path, const std::string& other) {
  struct stat one{};
  struct stat two{};
  return path == other || (stat(path.c_str(), &one) == 0 && stat(other.c_str(), &two) == 0 &&
                           one.st_dev == two.st_dev && one.st_ino == two.st_ino);
}
#endif

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
