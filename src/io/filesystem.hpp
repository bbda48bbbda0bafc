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

/// Canonical if the file exists, and otherwise absolute.
inline fs::path resolved(const fs::path& file) {
  return fs::exists(file) ? fs::canonical(file) : fs::absolute(file);
}

/// The path from `folder` if the file is inside it, and otherwise from the root. Both are resolved.
inline std::string path_from(const fs::path& folder, const fs::path& file) {
  if (!is_inside(file, folder)) return file;
  fs::path rest;
  for (auto part = std::next(file.begin(), std::distance(folder.begin(), folder.end()));
       part != file.end(); ++part)
    rest /= *part;
  return rest;
}

inline std::string as_shown(const fs::path& file) {
  return path_from(fs::current_path(), resolved(file));
}

}  // namespace cli
