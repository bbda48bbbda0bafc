#include "src/code/unpacker.hpp"

#include <elf.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <new>

#include "src/io/strings.hpp"

namespace cli {
namespace {

void require_known(const code_piece& piece) {
  if (piece.kind == piece_kind::damaged) throw std::runtime_error("a fatbin's header is damaged");
  if (piece.kind == piece_kind::lto) {
    throw unknown_piece(
        "it holds LTO code, which has no registers until it is linked; audit the result");
  }
  if (piece.kind == piece_kind::unknown)
    throw unknown_piece(name_of(piece) + " is of a kind that launchfit does not know");
  if (piece.packing == compression::unknown)
    throw unknown_piece(name_of(piece) + " is packed in a way that launchfit does not know");
  if (piece.stored.size() > max_piece_bytes ||
      (piece.packing != compression::none && piece.unpacked_bytes > max_piece_bytes))
    throw unknown_piece(name_of(piece) + " claims to be larger than the limit of 1 GiB");
}

// These stop once they have `wanted` bytes, and return how many they wrote: 0 on an error.

std::size_t unpack_lz4(std::string_view packed, char* to, std::size_t wanted, std::size_t all) {
  const auto number = [](std::size_t size) { return static_cast<int>(size); };
  const int size = wanted == all
                       ? LZ4_decompress_safe(packed.data(), to, number(packed.size()), number(all))
                       : LZ4_decompress_safe_partial(packed.data(), to, number(packed.size()),
                                                     number(wanted), number(all));
  return static_cast<std::size_t>(std::max(size, 0));
}

std::size_t unpack_zstd(std::string_view packed, char* to, std::size_t wanted, std::size_t all) {
  if (wanted == all) {
    const std::size_t size = ZSTD_decompress(to, all, packed.data(), packed.size());
    return ZSTD_isError(size) != 0 ? 0 : size;
  }
  const std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream(ZSTD_createDStream(),
                                                                          ZSTD_freeDStream);
  if (!stream) throw std::bad_alloc();
  ZSTD_initDStream(stream.get());
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  ZSTD_outBuffer out{to, wanted, 0};
  return ZSTD_isError(ZSTD_decompressStream(stream.get(), &out, &in)) != 0 ? 0 : out.pos;
}

}  // namespace

std::string name_of(const code_piece& piece) {
  return "its " + piece.target.name() + (piece.kind == piece_kind::ptx ? " PTX" : " code");
}

std::string_view unpacker::start_of(const code_piece& piece, std::size_t wanted_bytes) {
  require_known(piece);
  if (piece.packing == compression::none) return piece.stored.substr(0, wanted_bytes);

  const std::size_t all = piece.unpacked_bytes;
  if (all >= capacity_) {
    // Not cleared, so that a header which lies costs addresses and no memory.
    buffer_.reset();
    capacity_ = 0;
    buffer_.reset(static_cast<char*>(std::malloc(all + 1)));
    if (!buffer_) throw std::bad_alloc();
    capacity_ = all + 1;
  }
  const std::size_t wanted = std::min(wanted_bytes, all);
  const auto unpack = piece.packing == compression::lz4 ? unpack_lz4 : unpack_zstd;
  const std::size_t size = unpack(piece.stored, buffer_.get(), wanted, all);
  if (size == 0 || size < wanted)
    throw std::runtime_error(name_of(piece) + " is damaged, and cannot be unpacked");
  return {buffer_.get(), size};
}

std::string_view unpacker::code_of(const code_piece& piece) {
  const std::string_view code = start_of(piece, max_piece_bytes);
  if (piece.kind == piece_kind::ptx) return code.substr(0, code.find('\0'));
  if (!starts_with(code, ELFMAG))
    throw std::runtime_error(name_of(piece) + " is damaged, and is no cubin");
  return code;
}

// ptxas and nvlink start a cubin with the names of its sections, which include each kernel's, and
// then those of its symbols. Both tables start alike. Any other layout is unpacked whole.
std::string_view unpacker::names_in(const code_piece& piece) {
  constexpr std::string_view table_start{"\0.shstrtab\0.strtab\0", 19};
  constexpr std::size_t first_table = sizeof(Elf64_Ehdr);
  for (std::size_t bytes = 1 << 14; piece.kind == piece_kind::machine_code; bytes *= 4) {
    const std::string_view start = start_of(piece, bytes);
    if (start.substr(0, first_table + table_start.size()).find(table_start) != first_table) break;
    const std::size_t second_table = start.find(table_start, first_table + 1);
    if (second_table != std::string_view::npos) return start.substr(0, second_table);
    if (start.size() < bytes) break;
  }
  return code_of(piece);
}

}  // namespace cli
