#pragma once

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string_view>

#include "src/io/open_file.hpp"

namespace cli {

/// A file that is too large to read, of which only a little is needed. It may be removed meanwhile.
class mapped_file {
 public:
  /// Throws std::runtime_error with the system's reason.
  explicit mapped_file(const std::string& path) {
    const file_pointer file = open_for_reading(path);
    if (fstat(fileno(file.get()), &status_) != 0) throw std::runtime_error(std::strerror(errno));
    if (size() == 0) return;
    start_ = mmap(nullptr, size(), PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
    if (start_ == MAP_FAILED) throw std::runtime_error(std::strerror(errno));
  }
  ~mapped_file() {
    if (start_ != nullptr) munmap(start_, size());
  }
  mapped_file(const mapped_file&) = delete;
  mapped_file& operator=(const mapped_file&) = delete;

  std::string_view bytes() const { return {static_cast<const char*>(start_), size()}; }
  const struct stat& status() const { return status_; }

  /// Takes a part of `bytes()` out of this process's memory, until it is next read. The kernel maps
  /// a page's neighbours with it, so those go too.
  void release(std::string_view part) const {
    constexpr std::size_t run_bytes = 2 << 20;
    if (part.empty()) return;
    const auto offset = static_cast<std::size_t>(part.data() - bytes().data());
    const std::size_t from = offset - offset % run_bytes;
    madvise(static_cast<char*>(start_) + from,
            std::min(offset + part.size() + run_bytes, size()) - from, MADV_DONTNEED);
  }

 private:
  std::size_t size() const { return static_cast<std::size_t>(status_.st_size); }

  struct stat status_{};
  void* start_ = nullptr;
};

}  // namespace cli
