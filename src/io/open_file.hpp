// Opens and reads files. Each failure throws std::runtime_error.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>

#include "src/io/filesystem.hpp"

namespace cli {

struct close_file {
  void operator()(std::FILE* file) const { (void)std::fclose(file); }
};
using file_pointer = std::unique_ptr<std::FILE, close_file>;

/// Throws the system's reason if it cannot.
inline file_pointer open_for_reading(const std::string& path) {
  file_pointer file(std::fopen(path.c_str(), "rbe"));
  if (!file) throw std::runtime_error(std::strerror(errno));
  return file;
}

inline void read_whole_file(const fs::path& path, std::string& bytes) {
  bytes.resize(fs::file_size(path));
  const file_pointer file(std::fopen(path.c_str(), "rbe"));
  if (!file || std::fread(bytes.data(), 1, bytes.size(), file.get()) != bytes.size())
    throw std::runtime_error("cannot read " + path.string());
}

}  // namespace cli
