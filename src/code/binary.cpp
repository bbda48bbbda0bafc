// Has cuobjdump unpack a binary's cubins and PTX, and accounts for each piece.
#include <elf.h>

#include <algorithm>
#include <future>
#include <stdexcept>

#include "src/code/bytes.hpp"
#include "src/code/cuobjdump.hpp"
#include "src/code/file_kind.hpp"
#include "src/code/inventory.hpp"
#include "src/code/ptx.hpp"
#include "src/io/digits.hpp"
#include "src/io/open_file.hpp"
#include "src/io/progress.hpp"
#include "src/io/strings.hpp"

namespace cli {
namespace {

/// The name in "Extracting ELF file    7: input.7.sm_90a.cubin", or nothing for another line.
std::string extracted_name(std::string_view line) {
  const std::size_t colon = line.find(": ");
  if (!starts_with(line, "Extracting") || colon == std::string_view::npos) return {};
  line.remove_prefix(colon + 2);
  return std::string(line.substr(0, line.find_first_of(" \r\n")));
}

/// Code from -lineinfo or -G is named after its source instead, and two sources may share a name.
bool is_numbered(const std::string& name) {
  const std::string_view stem = cuobjdump::input_stem;
  return starts_with(name, stem) && name.find_first_of(digits) == stem.size();
}

bool is_ptx(const fs::path& piece) { return piece.extension() == ".ptx"; }

architecture target_of(const fs::path& piece) {
  const std::string suffix = piece.stem().extension();
  const std::optional<architecture> target =
      architecture::parse(suffix.substr(suffix.empty() ? 0 : 1));
  if (!target) throw std::runtime_error("cuobjdump gave no architecture for " + piece.string());
  return *target;
}

bool is_cubin(std::string_view start) {
  constexpr int cuda_machine = 190;  // An old elf.h lacks EM_CUDA.
  return starts_with(start, ELFMAG) && read_at<Elf64_Ehdr>(start, 0).e_machine == cuda_machine;
}

class binary_reader {
 public:
  binary_reader(const std::string& path, const std::string& program, inventory& found)
      : name_(found.files.back().path),
        pieces_held_(is_cubin(start_of_file(path)) ? 1 : 0),
        unpacker_(program, path),
        found_(found) {}

  void read() {
    // The listing takes as long as the unpacking.
    std::future<void> listing = std::async(std::launch::async, [this] { read_listing(); });

    // A numbered piece is whole once the next is named. It is read and removed then, so that a
    // library whose code unpacks to gigabytes needs little room.
    unpacker_.run({"--extract-elf", "all", "--extract-ptx", "all"}, [&](std::string_view line) {
      const std::string name = extracted_name(line);
      if (name.empty()) return;
      if (!names_.empty() && is_numbered(names_.back())) consume(names_.back());
      names_.push_back(name);
      ++copies_[name];
    });
    for (const std::string& name : names_) {
      if (copies_[name] == 1 && (!is_numbered(name) || name == names_.back())) consume(name);
    }
    if (copies_.size() < names_.size()) read_namesakes();

    listing.get();
    for (const auto& [member, why] : other_code_) found_.add_unjudged(name_ + member, why);
    // Given a compression that it does not know, cuobjdump unpacks noise, and succeeds.
    if (pieces_read_ < pieces_held_) {
      found_.add_unjudged(
          name_,
          launchfit::detail::text({"cuobjdump could not unpack ", pieces_held_ - pieces_read_,
                                   " of its ", pieces_held_,
                                   " pieces of code; it may be damaged, or newer than cuobjdump"}));
    }
  }

 private:
  void consume(const std::string& name) {
    const fs::path file = unpacker_.folder() / name;
    read_whole_file(file, buffer_);
    fs::remove(file);
    if (is_ptx(file)) {
      pieces_read_ += list_ptx(buffer_, found_).empty() ? 0U : 1U;
    } else {
      read_cubin(buffer_, target_of(name), found_);
      ++pieces_read_;
    }
    progress_.show(std::to_string(found_.kernels.size()) + " kernels so far, reading " + name_);
  }

  /// Pieces of one name overwrite each other. Sent to standard output, they follow each other.
  void read_namesakes() {
    for (const auto& [name, copies] : copies_) {
      fs::remove(unpacker_.folder() / name);
      fs::create_symlink(copies > 1 ? "/dev/stdout" : "/dev/null", unpacker_.folder() / name);
    }
    const auto output_of = [&](const char* option) {
      std::string output;
      unpacker_.run({option, "all"}, [&](std::string_view line) { output += line; });
      return output;
    };
    const auto any_namesake = [&](bool ptx) {
      return std::any_of(names_.begin(), names_.end(), [&](const std::string& name) {
        return copies_[name] > 1 && is_ptx(name) == ptx;
      });
    };
    if (any_namesake(true)) pieces_read_ += list_ptx(output_of("--extract-ptx"), found_).size();

    const std::string cubins = any_namesake(false) ? output_of("--extract-elf") : "";
    std::size_t at = 0;
    for (const std::string& name : names_) {
      if (copies_[name] == 1 || is_ptx(name)) continue;
      at = cubins.find(ELFMAG, at);
      if (at == std::string::npos) throw std::runtime_error("cuobjdump lost a copy of " + name);
      const std::string_view image = std::string_view(cubins).substr(at);
      read_cubin(image, target_of(name), found_);
      ++pieces_read_;
      at += read_at<Elf64_Ehdr>(image, 0).e_shoff;
    }
  }

  /// cuobjdump passes over what it cannot unpack, and only its listing shows that.
  void read_listing() {
    std::string member;
    unpacker_.run({}, [&](std::string_view line) {
      if (starts_with(line, "member ")) {
        line = line.substr(0, line.rfind(':'));
        member = "(" + std::string(line.substr(line.rfind(':') + 1)) + ")";
      } else if (starts_with(line, "Fatbin elf ") || starts_with(line, "Fatbin ptx ")) {
        ++pieces_held_;
      } else if (starts_with(line, "Fatbin ")) {
        other_code_[member] =
            starts_with(line, "Fatbin nvvm ")
                ? "it holds LTO code, which has no registers until it is linked; audit the result"
                : "it holds code of a kind that cuobjdump cannot unpack";
      }
    });
  }

  std::string name_;
  std::size_t pieces_held_;  ///< Cubins and PTX modules.
  std::size_t pieces_read_ = 0;
  const cuobjdump unpacker_;
  inventory& found_;
  std::vector<std::string> names_;  ///< In cuobjdump's order.
  std::map<std::string, int> copies_;
  std::map<std::string, const char*> other_code_;  ///< By member, with why it has no verdict.
  std::string buffer_;
  progress_line progress_;
};

}  // namespace

void read_binary(const std::string& path, const std::string& program, inventory& found) {
  binary_reader(path, program, found).read();
}

}  // namespace cli
