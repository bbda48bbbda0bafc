#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <utility>

namespace cli {

/// Owns a file descriptor.
class descriptor {
 public:
  /// Takes what a system call returned, and throws std::runtime_error with the cause if it failed.
  explicit descriptor(long number) : number_(static_cast<int>(number)) {
    if (number < 0) throw std::runtime_error(std::strerror(errno));
  }
  ~descriptor() {
    if (number_ >= 0) close(number_);
  }
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  descriptor& operator=(descriptor&&) = delete;

  int number() const { return number_; }

  /// Returns whether all of it was written.
  bool write_at(off_t offset, std::string_view bytes) const {
    for (ssize_t written = 0; !bytes.empty(); offset += written) {
      written = pwrite(number_, bytes.data(), bytes.size(), offset);
      if (written <= 0) return false;
      bytes.remove_prefix(static_cast<std::size_t>(written));
    }
    return true;
  }

 private:
  int number_;
};

/// It has no name, so it needs no folder and leaves nothing behind. glibc 2.23 lacks the function.
inline descriptor file_in_memory() {
  constexpr unsigned close_on_exec = 1;
  return descriptor(syscall(SYS_memfd_create, "launchfit", close_on_exec));
}

}  // namespace cli
