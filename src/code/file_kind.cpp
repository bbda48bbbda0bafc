#include "src/code/file_kind.hpp"

#include <ar.h>
#include <elf.h>
#include <sys/stat.h>

#include "src/code/fatbin.hpp"
#include "src/io/open_file.hpp"
#include "src/io/strings.hpp"

namespace cli {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> marks) {
  return std::any_of(marks.begin(), marks.end(),
                     [&](std::string_view mark) { return starts_with(text, mark); });
}

/// A tar archive or a package, or the work of xz, zstd or 7-Zip. A .deb is also an `ar` archive.
bool is_other_archive(const std::string& name, std::string_view start) {
  constexpr std::size_t tar_magic_offset = 257;
  return matches_any(name, {"*.tar.*", "*.tgz", "*.bz2"}) ||
         starts_with_any(start, {ARMAG "debian-binary", "\xED\xAB\xEE\xDB", "\xFD\x37zXZ",
                                 "\x28\xB5\x2F\xFD", "7z\xBC\xAF"}) ||
         (holds(start, std::string_view("\0", 1)) &&
          start.find("ustar", tar_magic_offset) == tar_magic_offset);
}

}  // namespace

file_kind kind_of(const std::string& name, std::string_view start) {
  if (!start.empty() && is_other_archive(name, start)) return file_kind::other_archive;
  if (starts_with_any(start, {ELFMAG, ARMAG, thin_archive_magic, fatbin_magic, "MZ\x90"}))
    return file_kind::binary;
  if (starts_with_any(start, {"PK\x03\x04", "PK\x05\x06"})) return file_kind::zip;
  if (start.size() > cupy_checksum_bytes &&
      start.find_first_not_of("0123456789abcdef") == cupy_checksum_bytes &&
      starts_with_any(start.substr(cupy_checksum_bytes), {ELFMAG, fatbin_magic, "//"}))
    return file_kind::cupy_cache;
  if (matches_any(lower_case(name), {"*.ptx?(.gz)"})) return file_kind::ptx;
  return starts_with(start, "\x1F\x8B") ? file_kind::gzip : file_kind::other;
}

std::string start_of_file(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  std::string bytes(telling_bytes, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), open_for_reading(path).get()));
  return bytes;
}

}  // namespace cli
