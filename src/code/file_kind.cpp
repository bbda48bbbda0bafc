#include "src/code/file_kind.hpp"

#include <ar.h>
#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "src/code/bytes.hpp"
#include "src/io/filesystem.hpp"
#include "src/io/open_file.hpp"
#include "src/io/strings.hpp"

namespace cli {
namespace {

constexpr const char* fatbin_magic = "\x50\xED\x55\xBA";
constexpr const char* thin_archive_magic = "!<thin>\n";

struct fatbin_header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t body_bytes;
};

std::string read_part(std::FILE* file, std::uint64_t offset) {
  std::string bytes(telling_bytes, '\0');
  const ssize_t size = pread(fileno(file), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  bytes.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
  return bytes;
}

std::uint64_t archive_length(std::FILE* file, std::uint64_t size) {
  std::uint64_t end = SARMAG;
  while (end + 1 < size) {
    const auto member = read_at<ar_hdr>(read_part(file, end + end % 2), 0);
    const std::string digits(member.ar_size, sizeof member.ar_size);
    end += end % 2 + sizeof member +
           std::strtoul(digits.c_str() + (digits[0] == '-' ? 1 : 0), nullptr, 10);
  }
  return end;
}

bool starts_with_any(std::string_view start, std::initializer_list<const char*> marks) {
  return std::any_of(marks.begin(), marks.end(),
                     [&](const char* mark) { return starts_with(start, mark); });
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
  return read_part(open_for_reading(path).get(), 0);
}

void require_whole_binary(const std::string& path) {
  const std::uint64_t size = fs::file_size(path);
  const file_pointer file = open_for_reading(path);
  const std::string start = read_part(file.get(), 0);

  std::uint64_t length = 0;
  if (starts_with(start, ELFMAG)) {
    const auto elf = read_at<Elf64_Ehdr>(start, 0);
    if (elf.e_ident[EI_CLASS] == ELFCLASS64) {
      length = std::max(elf.e_shoff + std::uint64_t{elf.e_shnum} * elf.e_shentsize,
                        elf.e_phoff + std::uint64_t{elf.e_phnum} * elf.e_phentsize);
    }
  } else if (starts_with(start, ARMAG)) {
    length = archive_length(file.get(), size);
  } else if (starts_with(start, fatbin_magic)) {
    const auto fatbin = read_at<fatbin_header>(start, 0);
    length = fatbin.header_bytes + fatbin.body_bytes;
  } else if (starts_with(start, thin_archive_magic)) {
    throw std::runtime_error("it is a thin archive; audit the objects that it lists");
  }
  if (length <= size) return;
  throw std::runtime_error("it is truncated: it has " + std::to_string(size) +
                           " bytes of at least " + std::to_string(length));
}

}  // namespace cli
