// Unpacks the pieces of fatbins.
#pragma once

#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "src/code/module.hpp"

namespace cli {

constexpr std::uint64_t max_piece_bytes = std::uint64_t{1} << 30U;

/// The piece may be sound, and a driver may load it, but launchfit cannot read it.
struct unknown_piece : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What it returns lasts until its next call. It throws unknown_piece, or std::runtime_error if the
/// piece is damaged.
class unpacker {
 public:
  /// A whole cubin, or the text of PTX.
  std::string_view code_of(const code_piece& piece);

  /// As little of it as is sure to hold the name of each kernel: about a twentieth of a cubin.
  std::string_view names_in(const code_piece& piece);

 private:
  struct release {
    void operator()(char* memory) const { std::free(memory); }
  };

  /// At least that many bytes, or all.
  std::string_view start_of(const code_piece& piece, std::size_t wanted_bytes);

  std::unique_ptr<char, release> buffer_;
  std::size_t capacity_ = 0;
};

/// "its sm_62 code", for messages.
std::string name_of(const code_piece& piece);

}  // namespace cli
