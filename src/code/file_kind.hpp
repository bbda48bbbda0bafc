// Tells what a file is from how it starts.
#pragma once

#include <string>
#include <string_view>

namespace cli {

enum class file_kind {
  binary,      ///< An executable, library, object, cubin or fatbin.
  cupy_cache,  ///< A cubin or PTX, after its checksum.
  ptx,
  zip,
  gzip,
  other_archive,
  other,
};

constexpr const char* thin_archive_magic = "!<thin>\n";
constexpr std::size_t telling_bytes = 512;
constexpr std::size_t cupy_checksum_bytes = 40;

/// `start` is the file's first `telling_bytes`, or all of a shorter one.
file_kind kind_of(const std::string& name, std::string_view start);

/// Nothing for a pipe, which can be read only once.
std::string start_of_file(const std::string& path);

}  // namespace cli
