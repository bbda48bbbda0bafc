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
