// std::filesystem, which JetPack 4's gcc 7 has under another name.
#pragma once

#if __has_include(<filesystem>)
#include <filesystem>
namespace cli {
namespace fs = std::filesystem;
}
#else
#include <experimental/filesystem>
namespace cli {
namespace fs = std::experimental::filesystem;
}
#endif

#include <algorithm>

namespace cli {

inline bool is_hidden(const fs::path& path) { return path.filename().string()[0] == '.'; }

/// Both are canonical.
inline bool is_inside(const fs::path& file, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), file.begin(), file.end()).first ==
         folder.end();
}

}  // namespace cli
