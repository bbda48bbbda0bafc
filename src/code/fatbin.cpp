// NVIDIA does not document the format. CI holds this reader against cuobjdump.
//
//   fatbin_header | piece_header, options, code | piece_header, options, code | ...
#include "src/code/fatbin.hpp"

#include <algorithm>
#include <utility>

#include "src/code/bytes.hpp"

namespace cli {
namespace {

struct fatbin_header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t body_bytes;
};

/// The magic, version 1, and the header's 16 bytes: enough to tell a fatbin from other data.
constexpr std::string_view fatbin_start{"\x50\xED\x55\xBA\x01\x00\x10\x00", 8};

struct piece_header {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;  ///< With the names and options that follow it.
  std::uint64_t padded_bytes;
  std::uint32_t compressed_bytes;
  std::uint32_t options_offset;
  std::uint32_t code_version;
  std::uint32_t sm;
  std::uint32_t name_offset;
  std::uint32_t name_bytes;
  std::uint64_t flags;
  std::uint64_t obfuscation_key;
  std::uint64_t unpacked_bytes;
};
static_assert(sizeof(fatbin_header) == 16 && sizeof(piece_header) == 64);

constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t compression_flags = 0xF000;
constexpr std::uint64_t one_gpu_flag = 0x100000;     // sm_90a
constexpr std::uint64_t one_family_flag = 0x200000;  // sm_100f
constexpr std::uint32_t max_sm = 999;

piece_kind piece_kind_of(const piece_header& header) {
  switch (header.kind) {
    case 1: return piece_kind::ptx;
    case 2: return piece_kind::machine_code;
    case 8: return piece_kind::lto;
    default: return piece_kind::unknown;
  }
}

compression packing_of(const piece_header& header) {
  if (header.obfuscation_key != 0) return compression::unknown;
  switch (header.flags & compression_flags) {
    case 0: return header.compressed_bytes == 0 ? compression::none : compression::unknown;
    case lz4_flag: return compression::lz4;
    case zstd_flag: return compression::zstd;
    default: return compression::unknown;
  }
}

code_piece damaged(std::string_view bytes) { return {piece_kind::damaged, {}, bytes}; }

/// Removes it from `body`. A damaged header takes the rest with it, since only it leads to the
/// next.
code_piece take_piece(std::string_view& body) {
  const auto header =
      body.size() >= sizeof(piece_header) ? read_at<piece_header>(body, 0) : piece_header{};
  if (header.header_bytes < sizeof header || header.header_bytes > body.size() ||
      header.padded_bytes > body.size() - header.header_bytes)
    return damaged(std::exchange(body, {}));
  const std::string_view padded = body.substr(header.header_bytes, header.padded_bytes);
  body.remove_prefix(header.header_bytes + padded.size());
  if (header.compressed_bytes > padded.size() || header.sm > max_sm) return damaged(padded);

  const char suffix = (header.flags & one_gpu_flag) != 0      ? 'a'
                      : (header.flags & one_family_flag) != 0 ? 'f'
                                                              : '\0';
  const compression packing = packing_of(header);
  return {piece_kind_of(header),
          {static_cast<int>(header.sm), suffix},
          packing == compression::none ? padded : padded.substr(0, header.compressed_bytes),
          packing,
          header.unpacked_bytes};
}

}  // namespace

std::uint64_t fatbin_length(std::string_view bytes) {
  const auto header = read_at<fatbin_header>(bytes, 0);
  return header.header_bytes + std::min<std::uint64_t>(header.body_bytes, INT64_MAX);
}

std::size_t find_fatbin(std::string_view bytes, std::size_t from) {
  return std::min(bytes.find(fatbin_start, from), bytes.size());
}

code_module take_fatbin(std::string_view& bytes) {
  const bool is_whole = bytes.size() >= sizeof(fatbin_header) &&
                        bytes.substr(0, fatbin_start.size()) == fatbin_start &&
                        fatbin_length(bytes) <= bytes.size();
  const std::string_view fatbin =
      bytes.substr(0, is_whole ? fatbin_length(bytes) : find_fatbin(bytes, 1));
  bytes.remove_prefix(fatbin.size());
  if (!is_whole) return {{damaged(fatbin)}};

  code_module module;
  for (std::string_view body = fatbin.substr(sizeof(fatbin_header)); !body.empty();)
    module.pieces.push_back(take_piece(body));
  return module;
}

}  // namespace cli
