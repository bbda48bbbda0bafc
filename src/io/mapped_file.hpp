#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "src/io/filesystem.hpp"
#include "src/io/open_file.hpp"

namespace cli {

/// A file that is too large to read, of which only a little is needed.
class mapped_file {
 public:
  explicit mapped_file(const std::string& path)
      : size_(fs::file_size(path)),
        start_(
            mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, fileno(open_for_reading(path).get()), 0)) {
    if (start_ == MAP_FAILED) throw std::runtime_error(path + ": " + std::strerror(errno));
  }
  ~mapped_file() { munmap(start_, size_); }
  mapped_file(const mapped_file&) = delete;
  mapped_file& operator=(const mapped_file&) = delete;

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  std::size_t size_;
  void* start_;
};

}  // namespace cli
