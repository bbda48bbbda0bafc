// The sections and symbols of an ELF file. Reading throws std::runtime_error if it is damaged.
#pragma once

#include <elf.h>

#include <string>
#include <unordered_map>

#include "src/code/bytes.hpp"

namespace cli {

class elf_file {
 public:
  explicit elf_file(std::string_view image)
      : image_(image), header_(read_at<Elf64_Ehdr>(image, 0)) {
    if (header_.e_ident[EI_CLASS] != ELFCLASS64)
      throw std::runtime_error("it holds 32-bit GPU code");
    // Counts too large for the header are kept in section 0.
    section_count_ = header_.e_shnum != 0 ? header_.e_shnum : section(0).sh_size;
    names_index_ = header_.e_shstrndx != SHN_XINDEX ? header_.e_shstrndx : section(0).sh_link;
    for (std::uint64_t index = 0; index < section_count_; ++index) {
      const Elf64_Shdr each = section(index);
      by_name_.emplace(name_of(each), each);
    }
    symbols_ = section(".symtab");
  }

  const Elf64_Ehdr& header() const { return header_; }
  std::size_t size() const { return image_.size(); }
  std::uint64_t section_count() const { return section_count_; }
  std::uint64_t symbol_count() const { return symbols_.sh_size / sizeof(Elf64_Sym); }
  /// Of the section that holds the sections' names.
  std::uint64_t names_index() const { return names_index_; }
  bool is_relocatable() const { return header_.e_type == ET_REL; }

  Elf64_Shdr section(std::uint64_t index) const {
    return read_at<Elf64_Shdr>(image_, header_.e_shoff + index * sizeof(Elf64_Shdr));
  }

  /// One that is absent reads as empty.
  Elf64_Shdr section(const std::string& name) const {
    const auto found = by_name_.find(name);
    return found != by_name_.end() ? found->second : Elf64_Shdr{};
  }

  std::string_view contents(const Elf64_Shdr& of) const {
    return slice(image_, of.sh_offset, of.sh_size);
  }

  std::string_view string_at(const Elf64_Shdr& table, std::uint64_t offset) const {
    const std::string_view rest = slice(contents(table), offset, table.sh_size - offset);
    return rest.substr(0, rest.find('\0'));
  }

  Elf64_Sym symbol(std::uint64_t index) const {
    return read_at<Elf64_Sym>(contents(symbols_), index * sizeof(Elf64_Sym));
  }

  std::string_view name_of(const Elf64_Shdr& entry) const {
    return string_at(section(names_index_), entry.sh_name);
  }

  std::string_view name_of(const Elf64_Sym& entry) const {
    return string_at(section(symbols_.sh_link), entry.st_name);
  }

  /// Calls `visit(index, symbol)` for each kernel that a cubin defines.
  template <class Visit>
  void for_each_kernel(Visit visit) const {
    constexpr unsigned char entry_point = 0x10;
    for (std::uint64_t index = 0; index < symbol_count(); ++index) {
      const Elf64_Sym entry = symbol(index);
      const bool is_kernel =
          ELF64_ST_TYPE(entry.st_info) == STT_FUNC && (entry.st_other & entry_point) != 0;
      if (is_kernel && entry.st_shndx != SHN_UNDEF) visit(index, std::string(name_of(entry)));
    }
  }

 private:
  std::string_view image_;
  Elf64_Ehdr header_;
  std::uint64_t section_count_ = 0;
  std::uint64_t names_index_ = 0;
  Elf64_Shdr symbols_{};
  std::unordered_map<std::string_view, Elf64_Shdr> by_name_;
};

}  // namespace cli
