// A name for a kernel that the runtime cannot name, as none can before CUDA 12.3.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <launchfit/model/text.hpp>

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {

/// "libops.so+0x1a2b0", which unlike the address is the same in every run of one build. Empty if
/// the address is in no file. dladdr would need libdl, and so a flag in every user's build.
LAUNCHFIT_COLD inline std::string place_in_file(const void* code) {
  std::FILE* const maps = std::fopen("/proc/self/maps", "r");
  if (maps == nullptr) return {};
  const auto address = reinterpret_cast<std::uintptr_t>(code);
  std::string place;
  char line[4352];  // from-to permissions offset device inode path
  while (std::fgets(line, sizeof line, maps) != nullptr) {
    char* rest = line;
    const auto from = std::strtoull(rest, &rest, 16);
    const char* const name = std::strrchr(rest, '/');
    if (name == nullptr || address < from || address >= std::strtoull(rest + 1, &rest, 16))
      continue;
    char offset[24];
    (void)std::snprintf(offset, sizeof offset, "+0x%llx",
                        address - from + std::strtoull(rest + std::strlen(" r-xp"), nullptr, 16));
    place.assign(name + 1, std::strcspn(name + 1, "\n")).append(offset);
    break;
  }
  (void)std::fclose(maps);
  return place;
}

}  // namespace detail
LAUNCHFIT_END_NAMESPACE
