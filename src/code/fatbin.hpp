// Walks the headers of fatbins, as CUDA 9 to 13 write them. It unpacks nothing.
#pragma once

#include "src/code/module.hpp"

namespace cli {

constexpr std::string_view fatbin_magic{"\x50\xED\x55\xBA", 4};

/// Of the fatbin that `bytes` starts with, as its header claims.
std::uint64_t fatbin_length(std::string_view bytes);

/// Reads the fatbin that `bytes` starts with, and removes it from them. If its header is damaged,
/// the module has one damaged piece, and the bytes are left at the next fatbin.
code_module take_fatbin(std::string_view& bytes);

/// Where the next fatbin starts, among other data; or the size of `bytes`.
std::size_t find_fatbin(std::string_view bytes, std::size_t from = 0);

}  // namespace cli
