// Adds entries to a tuning file. A reader sees the old file or the new one, and writers take turns.
#pragma once

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <launchfit/runtime/config.hpp>
#include <launchfit/tuning/contents.hpp>
#include <memory>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_MODE

/// The file's text with these entries in the place of any with their keys. Every other line stays,
/// whether or not it can be read.
inline std::string with_entries(tuning_text file, const std::vector<tuning_entry>& entries) {
  if (file.lines.empty()) {
    file.lines = {text({"launchfit tuning ", tuning_version}),
                  "# GPU | kernel | registers, static shared bytes, launch bounds | work | "
                  "size, rounded up | choice | remark"};
  }
  const char* const carriage_return =
      file.lines.front().find('\r') != std::string::npos ? "\r" : "";
  for (const tuning_entry& entry : entries) {
    const auto old = std::find_if(file.entries.rbegin(), file.entries.rend(),
                                  [&](const tuning_entry& each) { return each.key == entry.key; });
    if (old == file.entries.rend()) {
      file.lines.push_back(line_of(entry) + carriage_return);
    } else {
      file.lines[static_cast<std::size_t>(old->line - 1)] = line_of(entry) + carriage_return;
    }
  }
  std::string whole;
  for (const std::string& line : file.lines) whole += line + '\n';
  return whole;
}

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

inline status cannot_store(const std::string& path, const std::string& why) {
  return {reason::tuning_file, text({"tune: ", path, " ", why, ". It is left as it was."})};
}

inline status cannot_write(const std::string& path) {
  return cannot_store(path, text({"cannot be written: ", std::strerror(errno)}));
}

inline bool write_all(int file, const std::string& bytes) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written = write(file, bytes.data() + done, bytes.size() - done);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += static_cast<std::size_t>(written);
  }
  return true;
}

/// Writes beside the file and renames. A symbolic link keeps pointing at it.
inline status replace_file(const std::string& path, const std::string& bytes, mode_t mode) {
  const std::unique_ptr<char, void (*)(void*)> target(realpath(path.c_str(), nullptr), std::free);
  if (!target) return cannot_write(path);
  std::string draft = text({target.get(), ".XXXXXX"});
  const descriptor file(mkstemp(&draft.front()));
  if (file.number() < 0) return cannot_write(path);
  if (write_all(file.number(), bytes) && fchmod(file.number(), mode) == 0 &&
      fsync(file.number()) == 0 && std::rename(draft.c_str(), target.get()) == 0) {
    return {};
  }
  status failure = cannot_write(path);
  unlink(draft.c_str());
  return failure;
}

/// Creates the file if there is none. The entries' keys are escaped.
inline status store_entries(const std::string& path, const std::vector<tuning_entry>& entries) {
  for (;;) {
    const descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    struct stat held{};
    if (file.number() < 0 || fstat(file.number(), &held) != 0) return cannot_write(path);
    if (!S_ISREG(held.st_mode)) return cannot_store(path, "is not a regular file");
    if (flock(file.number(), LOCK_EX) != 0) {
      if (errno == EINTR) continue;
      return cannot_write(path);
    }
    // The lock is on the file itself, so that none is left lying about. The writer before us may
    // have replaced that file while we waited.
    struct stat named{};
    if (stat(path.c_str(), &named) != 0 || named.st_ino != held.st_ino) continue;

    tuning_text old = read_tuning(path);
    if (!old.problem.empty()) return cannot_store(path, old.problem);
    return replace_file(path, with_entries(std::move(old), entries), held.st_mode & 0777U);
  }
}

inline bool is_same_file(const std::string& path, const std::string& other) {
  struct stat one{};
  struct stat two{};
  return path == other || (stat(path.c_str(), &one) == 0 && stat(other.c_str(), &two) == 0 &&
                           one.st_dev == two.st_dev && one.st_ino == two.st_ino);
}

LAUNCHFIT_END_MODE
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
