#pragma once

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>

#include "src/io/filesystem.hpp"

namespace cli {

/// A new folder in TMPDIR, which is removed with all that it holds.
class scratch_folder {
 public:
  scratch_folder() {
    std::string name = fs::absolute(fs::temp_directory_path()) / "launchfit-XXXXXX";
    if (mkdtemp(name.data()) == nullptr)
      throw std::runtime_error("cannot create " + name + ": " + std::strerror(errno));
    path_ = name;
  }
  ~scratch_folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;

  const fs::path& path() const { return path_; }

  fs::path write(const char* name, std::string_view bytes) const {
    fs::path file = path_ / name;
    if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush))
      throw std::runtime_error("cannot write " + file.string() + ": " + std::strerror(errno));
    return file;
  }

 private:
  fs::path path_;
};

}  // namespace cli
