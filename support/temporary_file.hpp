#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>

namespace support {

inline std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A file that lasts as long as this object. Its name holds a space.
class temporary_file {
 public:
  explicit temporary_file(const std::string& content = "") {
    const int descriptor = mkstemp(&path_.front());
    if (descriptor < 0) throw std::runtime_error("Cannot create " + path_);
    close(descriptor);
    std::ofstream(path_, std::ios::binary) << content;
  }
  ~temporary_file() { (void)std::remove(path_.c_str()); }
  temporary_file(const temporary_file&) = delete;
  temporary_file& operator=(const temporary_file&) = delete;

  const std::string& path() const { return path_; }

 private:
  static std::string folder() {
    const char* const chosen = std::getenv("TMPDIR");
    return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  }

  std::string path_ = folder() + "/launchfit test XXXXXX";
};

}  // namespace support
