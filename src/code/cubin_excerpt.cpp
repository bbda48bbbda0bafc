// Copies some of a cubin's functions into a cubin of their own, for nvdisasm and not for a driver.
#include <map>

#include "src/code/cubin.hpp"
#include "src/code/cubin_attributes.hpp"
#include "src/io/strings.hpp"

namespace cli {
namespace {

constexpr std::size_t section_alignment = 128;

template <class Plain>
void append(std::string& bytes, const Plain& value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

bool is_code(const Elf64_Shdr& section) { return (section.sh_flags & SHF_EXECINSTR) != 0; }

/// A function's attributes, relocations and constants name its code's section in sh_info. In a
/// table of symbols and in code, that field has other uses.
bool links_to_section(const Elf64_Shdr& section) {
  return section.sh_type != SHT_SYMTAB && !is_code(section);
}

class excerpt {
 public:
  excerpt(const elf_file& cubin, const std::set<std::uint64_t>& functions) : cubin_(cubin) {
    std::set<std::uint64_t> code;
    for (const std::uint64_t each : functions) code.insert(cubin.symbol(each).st_shndx);
    for (std::uint64_t index = 0; index < cubin.section_count(); ++index) {
      if (is_needed(index, code)) new_indices_.emplace(index, new_indices_.size());
    }
  }

  std::string bytes() const {
    std::string image(sizeof(Elf64_Ehdr), '\0');
    std::string section_headers;
    for (const auto& kept : new_indices_) {
      Elf64_Shdr section = kept.first != 0 ? cubin_.section(kept.first) : Elf64_Shdr{};
      image.append(-image.size() % section_alignment, '\0');
      const std::size_t start = image.size();
      if (section.sh_type != SHT_NULL && section.sh_type != SHT_NOBITS) {
        append_contents(image, section);
        section.sh_size = image.size() - start;
        // Sections that overlap could make it thousands of times the size of the cubin.
        if (image.size() > cubin_.size() + section_alignment * (new_indices_.size() + 1))
          throw std::runtime_error("it is damaged: its sections overlap");
      }
      if (section.sh_type != SHT_NULL) section.sh_offset = start;
      section.sh_link = new_index(section.sh_link);
      if (links_to_section(section)) section.sh_info = new_index(section.sh_info);
      append(section_headers, section);
    }
    image.append(-image.size() % section_alignment, '\0');

    Elf64_Ehdr header = cubin_.header();
    header.e_phoff = header.e_phnum = 0;
    header.e_shoff = image.size();
    header.e_shnum = static_cast<Elf64_Half>(new_indices_.size());
    header.e_shstrndx = new_index(cubin_.names_index());
    std::memcpy(image.data(), &header, sizeof header);
    return image + section_headers;
  }

 private:
  bool is_needed(std::uint64_t index, const std::set<std::uint64_t>& code) const {
    if (index == 0) return true;
    const Elf64_Shdr section = cubin_.section(index);
    if (is_code(section)) return code.count(index) != 0;
    if (links_to_section(section) && section.sh_info < cubin_.section_count() &&
        is_code(cubin_.section(section.sh_info)))
      return code.count(section.sh_info) != 0;
    // These speak of every function, and have no bearing on what an instruction does.
    return !matches_any(
        std::string(cubin_.name_of(section)),
        {"?(.rel|.rela).?(nv_)debug*", ".nv.@(callgraph|prototype|merc.*|capmerc.*)"});
  }

  /// 0 for a section that is left out.
  Elf64_Half new_index(std::uint64_t old) const {
    const auto found = new_indices_.find(old);
    return found != new_indices_.end() ? static_cast<Elf64_Half>(found->second) : Elf64_Half{0};
  }

  bool keeps(const Elf64_Sym& symbol) const {
    return symbol.st_shndx >= SHN_LORESERVE || new_indices_.count(symbol.st_shndx) != 0;
  }

  void append_contents(std::string& image, const Elf64_Shdr& section) const {
    if (section.sh_type == SHT_SYMTAB) {
      for (std::uint64_t index = 0; index < cubin_.symbol_count(); ++index) {
        Elf64_Sym symbol = keeps(cubin_.symbol(index)) ? cubin_.symbol(index) : Elf64_Sym{};
        if (symbol.st_shndx < SHN_LORESERVE) symbol.st_shndx = new_index(symbol.st_shndx);
        append(image, symbol);
      }
    } else if (cubin_.name_of(section) == ".nv.info") {
      // Those of eight bytes are a function's symbol and one of its figures.
      for_each_attribute(cubin_.contents(section), [&](const cubin_attribute& each) {
        if (each.data.size() != 8 || keeps(cubin_.symbol(read_at<std::uint32_t>(each.data, 0))))
          image += each.record;
      });
    } else {
      image += cubin_.contents(section);
    }
  }

  const elf_file& cubin_;
  std::map<std::uint64_t, std::size_t> new_indices_;
};

}  // namespace

std::string excerpt_of(const elf_file& cubin, const std::set<std::uint64_t>& functions) {
  return excerpt(cubin, functions).bytes();
}

}  // namespace cli
