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

/// The path from `folder`, which is canonical, if the file is inside it. Otherwise from the root.
inline std::string path_from(const fs::path& folder, const fs::path& file) {
  const fs::path whole = fs::exists(file) ? fs::canonical(file) : fs::absolute(file);
  if (!is_inside(whole, folder)) return whole;
  fs::path rest;
  for (auto part = std::next(whole.begin(), std::distance(folder.begin(), folder.end()));
       part != whole.end(); ++part)
    rest /= *part;
  return rest;
}

inline std::string as_shown(const fs::path& file) { return path_from(fs::current_path(), file); }

}  // namespace cli
