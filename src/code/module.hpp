// GPU code as it is stored, before any of it is unpacked.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "src/devices/architecture.hpp"
#include "src/io/mapped_file.hpp"

namespace cli {

enum class piece_kind {
  machine_code,  ///< A cubin.
  ptx,
  lto,
  unknown,
  damaged,  ///< Bytes that stand where a header should. They have no architecture.
};

enum class compression { none, lz4, zstd, unknown };

/// A module, compiled for one architecture.
struct code_piece {
  piece_kind kind = piece_kind::unknown;
  architecture target;
  std::string_view stored;
  compression packing = compression::none;
  std::uint64_t unpacked_bytes = 0;  ///< As the header claims, if it is compressed.
};

/// What the driver loads at once: a fatbin, a cubin or PTX. Its pieces have the same kernels, and a
/// GPU runs one of them.
struct code_module {
  std::vector<code_piece> pieces;
  std::string member;                       ///< Its object's name, in a static library.
  std::shared_ptr<const mapped_file> file;  ///< What the pieces lie in, unless the caller keeps it.
  std::string source;     ///< A name that starts as its source file's does, up to the first dot.
  std::size_t input = 0;  ///< Its file's place in an inventory.

  /// So that reading a gigabyte does not leave a gigabyte resident.
  void release(const code_piece& piece) const {
    if (file) file->release(piece.stored);
  }
};

}  // namespace cli
