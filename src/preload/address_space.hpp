// Which file an address of this process belongs to.
#pragma once

#include <link.h>

#include <cstdint>
#include <fstream>
#include <optional>
#include <string>

namespace preload {

struct loaded_object {
  std::uintptr_t base = 0;
  std::string name;           ///< As it was opened. Empty for the program itself.
  bool is_read_only = false;  ///< At the address that was asked about.
  std::uintptr_t end_of_relro =
      0;  ///< Of the data that the loader protects once it has filled it in.
};

inline std::optional<loaded_object> object_at(const void* address) {
  struct search {
    std::uintptr_t address;
    std::optional<loaded_object> found;
  } state{reinterpret_cast<std::uintptr_t>(address), {}};
  const auto visit = [](dl_phdr_info* object, std::size_t, void* data) {
    auto& wanted = *static_cast<search*>(data);
    std::uintptr_t end_of_relro = 0;
    for (int i = 0; i < object->dlpi_phnum; ++i) {
      const ElfW(Phdr) & segment = object->dlpi_phdr[i];
      if (segment.p_type == PT_GNU_RELRO)
        end_of_relro = object->dlpi_addr + segment.p_vaddr + segment.p_memsz;
      if (segment.p_type == PT_LOAD &&
          wanted.address - object->dlpi_addr - segment.p_vaddr < segment.p_memsz)
        wanted.found = {object->dlpi_addr, object->dlpi_name, (segment.p_flags & PF_W) == 0};
    }
    if (wanted.found) wanted.found->end_of_relro = end_of_relro;
    return wanted.found ? 1 : 0;
  };
  dl_iterate_phdr(visit, &state);
  return state.found;
}

/// Its absolute path, or nothing. If the file has since been replaced, it ends in " (deleted)".
inline std::string file_at(const void* address) {
  const auto wanted = reinterpret_cast<std::uintptr_t>(address);
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    char* rest = nullptr;
    const std::uintptr_t start = std::strtoull(line.c_str(), &rest, 16);
    if (wanted >= start && wanted < std::strtoull(rest + 1, nullptr, 16))
      return line.substr(std::min(line.find('/'), line.size()));
  }
  return {};
}

}  // namespace preload
