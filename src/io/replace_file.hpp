// Writes files so that a failure loses nothing. Each function throws std::runtime_error with the
// file's name and the cause.
#pragma once

#include <string>

namespace cli {

/// The file keeps its owner, its permissions and its other names, and is on the disk on return. A
/// reader sees the old contents or the new, unless keeping those takes writing it in place.
void replace_file(const std::string& path, const std::string& contents);

/// For a cache: whatever was there gives way to a file that only this user can read or write.
void replace_private_file(const std::string& path, const std::string& contents);

/// Fails before any work is done, if `replace_file` would.
void require_replaceable(const std::string& path);

}  // namespace cli
