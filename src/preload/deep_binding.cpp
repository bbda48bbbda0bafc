#include "src/preload/deep_binding.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <mutex>
#include <set>
#include <vector>

#include "src/preload/address_space.hpp"
#include "src/preload/driver.hpp"
#include "src/preload/stand_ins.hpp"

namespace preload {
namespace {

// NOLINTBEGIN(performance-no-int-to-ptr): the loader's tables hold addresses as numbers.
/// An entry of the dynamic section, or 0.
std::uintptr_t entry_of(const link_map& object, ElfW(Sxword) tag) {
  for (const ElfW(Dyn)* each = object.l_ld; each->d_tag != DT_NULL; ++each) {
    if (each->d_tag == tag) return each->d_un.d_ptr;
  }
  return 0;
}

const char* string_at(const link_map& object, std::size_t offset) {
  return reinterpret_cast<const char*>(entry_of(object, DT_STRTAB)) + offset;
}

/// The loader may have made the table read-only after filling it.
void overwrite(void** slot, void* function) {
  static std::mutex mutex;
  const std::optional<loaded_object> holder = object_at(static_cast<void*>(slot));
  if (!holder || holder->is_read_only) return;
  const auto page_bytes = static_cast<std::uintptr_t>(getpagesize());
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(slot) / page_bytes * page_bytes;
  const bool is_sealed = start + page_bytes <= holder->end_of_relro;
  const std::scoped_lock<std::mutex> lock(mutex);
  if (is_sealed &&
      mprotect(reinterpret_cast<void*>(start), page_bytes, PROT_READ | PROT_WRITE) != 0)
    return;
  *slot = function;
  if (is_sealed) mprotect(reinterpret_cast<void*>(start), page_bytes, PROT_READ);
}

void rebind(const link_map& object, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag) {
  const auto* const symbols = reinterpret_cast<const ElfW(Sym)*>(entry_of(object, DT_SYMTAB));
  const auto* const first = reinterpret_cast<const ElfW(Rela)*>(entry_of(object, table_tag));
  if (symbols == nullptr || first == nullptr) return;
  const std::size_t count = entry_of(object, size_tag) / sizeof *first;
  for (const ElfW(Rela)* each = first; each != first + count; ++each) {
    const ElfW(Sym) & symbol = symbols[ELF64_R_SYM(each->r_info)];
    if (symbol.st_name == 0 || symbol.st_shndx != SHN_UNDEF || each->r_addend != 0) continue;
    const std::string_view name = string_at(object, symbol.st_name);
    const char* const text =
        name.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): it ends in a zero.
    if (name != "dlsym" && name != "dlopen" && name != "dlclose" && stand_in_named(text) == nullptr)
      continue;
    auto** const slot = reinterpret_cast<void**>(object.l_addr + each->r_offset);
    void* const usual = real_dlsym()(RTLD_DEFAULT, text);
    if (*slot != nullptr && *slot != usual) overwrite(slot, usual);
  }
}
// NOLINTEND(performance-no-int-to-ptr)

}  // namespace

void bind_to_stand_ins(void* library) noexcept try {
  std::set<const link_map*> seen;
  for (std::vector<void*> wanted{library}; !wanted.empty();) {
    link_map* object = nullptr;
    dlinfo(wanted.back(), RTLD_DI_LINKMAP, static_cast<void*>(&object));
    wanted.pop_back();
    if (object == nullptr || !seen.insert(object).second) continue;
    rebind(*object, DT_JMPREL, DT_PLTRELSZ);
    rebind(*object, DT_RELA, DT_RELASZ);
    for (const ElfW(Dyn)* each = object->l_ld; each->d_tag != DT_NULL; ++each) {
      if (each->d_tag != DT_NEEDED) continue;
      // `library` keeps it loaded.
      void* const needed =
          real_dlopen()(string_at(*object, each->d_un.d_val), RTLD_LAZY | RTLD_NOLOAD);
      if (needed != nullptr && real_dlclose()(needed) == 0) wanted.push_back(needed);
    }
  }
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): its launches then go unseen.
}

}  // namespace preload
