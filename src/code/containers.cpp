#include "src/code/containers.hpp"

#include <ar.h>

#include <map>

#include "src/code/cubin.hpp"
#include "src/code/elf_file.hpp"
#include "src/code/fatbin.hpp"
#include "src/code/file_kind.hpp"
#include "src/code/ptx.hpp"
#include "src/io/digits.hpp"
#include "src/io/strings.hpp"

namespace cli {
namespace {

void require_length(std::string_view bytes, std::uint64_t length) {
  if (length <= bytes.size()) return;
  throw std::runtime_error("it is truncated: it has " + std::to_string(bytes.size()) +
                           " bytes of at least " + std::to_string(length));
}

/// Up to the first of `ends`.
std::string word_at(std::string_view text, const char* ends) {
  return std::string(text.substr(0, text.find_first_of(ends)));
}

/// By offset into that section. Unless the file is stripped, each fatbin has a local symbol, which
/// follows that of a file such as tmpxft_0000a1b2_00000000-6_ops.cudafe1.cpp.
std::map<std::uint64_t, std::string> sources_in(const elf_file& elf, std::uint64_t section) {
  std::map<std::uint64_t, std::string> sources;
  std::string_view file;
  for (std::uint64_t index = 0; index < elf.symbol_count(); ++index) {
    const Elf64_Sym symbol = elf.symbol(index);
    if (ELF64_ST_BIND(symbol.st_info) != STB_LOCAL) break;
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FILE) file = elf.name_of(symbol);
    if (symbol.st_shndx != section || elf.name_of(symbol) != "fatbinData") continue;
    const std::size_t start = starts_with(file, "tmpxft_") ? file.find('_', file.find('-')) + 1 : 0;
    sources[symbol.st_value - elf.section(section).sh_addr] = file.substr(start);
  }
  return sources;
}

class container_reader {
 public:
  explicit container_reader(std::shared_ptr<const mapped_file> file) : file_(std::move(file)) {}

  std::vector<code_module> read(std::string_view bytes) {
    if (starts_with(bytes, thin_archive_magic))
      throw std::runtime_error("it is a thin archive; audit the objects that it lists");
    if (starts_with(bytes, ARMAG)) {
      read_archive(bytes);
    } else {
      read_object(bytes);
    }
    return std::move(modules_);
  }

 private:
  void add(code_module module) {
    module.member = member_;
    module.file = file_;
    if (module.source.empty()) module.source = member_;
    for (const code_piece& piece : module.pieces) module.release(piece);
    modules_.push_back(std::move(module));
  }

  void read_archive(std::string_view archive) {
    std::string_view long_names;
    for (std::uint64_t at = SARMAG; at < archive.size();) {
      require_length(archive, at + sizeof(ar_hdr));
      const auto header = read_at<ar_hdr>(archive, at);
      const auto size =
          parse_digits(word_at({header.ar_size, sizeof header.ar_size}, " "), INT64_MAX);
      if (!size) throw std::runtime_error("the header of one of its members is damaged");
      const auto bytes = static_cast<std::uint64_t>(*size);
      at += sizeof header;
      require_length(archive, at + bytes);
      const std::string_view contents = archive.substr(at, bytes);
      at += bytes + bytes % 2;

      // "/" lists the symbols, "//" the long names, and "/7" is the one at that offset.
      const std::string name = word_at({header.ar_name, sizeof header.ar_name}, " ");
      if (name == "//") long_names = contents;
      if (is_among_index_names(name)) continue;
      const auto offset =
          starts_with(name, "/") ? parse_digits(name.substr(1), INT32_MAX) : std::nullopt;
      member_ = word_at(
          offset ? long_names.substr(std::min(static_cast<std::size_t>(*offset), long_names.size()))
                 : name,
          "/\n");
      try {
        read_object(contents);
      } catch (const std::runtime_error&) {
        add({{{piece_kind::damaged, {}, contents}}});
      }
    }
  }

  static bool is_among_index_names(const std::string& name) {
    return name == "/" || name == "//" || name == "/SYM64/";
  }

  void read_object(std::string_view bytes) {
    if (starts_with(bytes, fatbin_magic)) {
      require_length(bytes, fatbin_length(bytes));
      read_fatbins(bytes);
    } else if (starts_with(bytes, ELFMAG)) {
      read_elf(bytes);
    } else {
      search_for_fatbins(bytes);
    }
  }

  void read_elf(std::string_view bytes) {
    const auto header = read_at<Elf64_Ehdr>(bytes, 0);
    if (!is_cubin(header) && (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_shoff == 0)) {
      search_for_fatbins(bytes);
      return;
    }
    require_length(bytes, header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize);
    const elf_file elf(bytes);
    if (is_cubin(header)) {
      require_length(bytes, header.e_phoff + std::uint64_t{header.e_phnum} * header.e_phentsize);
      add({{{piece_kind::machine_code, architectures_of(elf).real, bytes}}});
      return;
    }
    // A linked file still holds the relocatable code that went into it, and does not load that.
    const bool is_linked = !elf.is_relocatable() && elf.section(".nv_fatbin").sh_size != 0;
    for (std::uint64_t index = 0; index < elf.section_count(); ++index) {
      const Elf64_Shdr section = elf.section(index);
      const std::string_view name = elf.name_of(section);
      if (section.sh_type != SHT_NOBITS &&
          (name == ".nv_fatbin" || (name == "__nv_relfatbin" && !is_linked)))
        read_fatbins(elf.contents(section), sources_in(elf, index));
    }
  }

  /// They follow each other, with zeros between them for alignment.
  void read_fatbins(std::string_view bytes, std::map<std::uint64_t, std::string> sources = {}) {
    const std::size_t size = bytes.size();
    for (std::size_t at = 0; (at = bytes.find_first_not_of('\0')) != std::string_view::npos;) {
      bytes.remove_prefix(at);
      const std::string& source = sources[size - bytes.size()];
      code_module module = take_fatbin(bytes);
      module.source = source;
      add(std::move(module));
    }
  }

  /// For a Windows binary, or one without section headers.
  void search_for_fatbins(std::string_view bytes) {
    for (std::size_t at = 0; (at = find_fatbin(bytes)) != bytes.size();) {
      bytes.remove_prefix(at);
      add(take_fatbin(bytes));
    }
  }

  std::shared_ptr<const mapped_file> file_;
  std::string member_;
  std::vector<code_module> modules_;
};

}  // namespace

std::vector<code_module> modules_in(std::string_view bytes) {
  return container_reader(nullptr).read(bytes);
}

std::vector<code_module> modules_in(const std::shared_ptr<const mapped_file>& file) {
  return container_reader(file).read(file->bytes());
}

std::vector<code_module> modules_of_image(std::string_view image) {
  const bool is_binary = kind_of("", image.substr(0, telling_bytes)) == file_kind::binary;
  return is_binary ? modules_in(image) : ptx_modules_in(image);
}

}  // namespace cli
