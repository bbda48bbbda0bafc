// Reads text as shells and editors save it.
#pragma once

#include <cstddef>
#include <string>

namespace cli {

/// The file as UTF-8 without a byte-order mark. UTF-16, which PowerShell's `>` writes, is
/// converted. Throws if it cannot be read or is larger than `max_bytes`.
std::string read_text_file(const std::string& path, std::size_t max_bytes);

}  // namespace cli
