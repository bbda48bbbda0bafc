// Notices that a kernel's address may have passed to another kernel, after a dlclose.
#pragma once

#include <cstdint>
#include <launchfit/runtime/toolkit.hpp>

#ifdef __linux__
#include <link.h>
#endif

LAUNCHFIT_BEGIN_NAMESPACE
namespace detail {
LAUNCHFIT_BEGIN_RUNTIME

#ifdef __linux__
/// Whether it lies in a shared library other than the one that holds this copy of launchfit, whose
/// caches go when that does.
LAUNCHFIT_COLD inline bool may_be_unloaded(const void* kernel) {
  const auto visit = [](dl_phdr_info* object, std::size_t, void* wanted) {
    const auto holds = [&](std::uintptr_t address) {
      for (const auto* each = object->dlpi_phdr; each != object->dlpi_phdr + object->dlpi_phnum;
           ++each) {
        if (each->p_type == PT_LOAD && address - object->dlpi_addr - each->p_vaddr < each->p_memsz)
          return true;
      }
      return false;
    };
    const bool is_program = object->dlpi_name[0] == '\0';
    return !is_program &&
                   holds(reinterpret_cast<std::uintptr_t>(*static_cast<const void**>(wanted))) &&
                   !holds(reinterpret_cast<std::uintptr_t>(&may_be_unloaded))
               ? 1
               : 0;
  };
  return dl_iterate_phdr(visit, static_cast<void*>(&kernel)) != 0;
}

/// Of shared libraries, since the program started.
inline std::uint64_t count_unloads() {
  std::uint64_t count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* to) {
        *static_cast<std::uint64_t*>(to) = object->dlpi_subs;
        return 1;
      },
      &count);
  return count;
}
#else
inline bool may_be_unloaded(const void*) { return false; }
inline std::uint64_t count_unloads() { return 0; }
#endif

LAUNCHFIT_END_RUNTIME
}  // namespace detail
LAUNCHFIT_END_NAMESPACE
