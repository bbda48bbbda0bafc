#include "src/code/inputs.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "src/code/file_kind.hpp"
#include "src/code/ptx.hpp"
#include "src/code/zip_archive.hpp"
#include "src/io/open_file.hpp"
#include "src/io/scratch_folder.hpp"
#include "src/io/strings.hpp"
#include "src/io/text_stream.hpp"

namespace cli {
namespace {

constexpr int max_nested_archives = 3;
constexpr std::uint64_t max_member_gib = 8;
constexpr std::uint64_t max_unpacked_gib = 32;
constexpr std::size_t max_ptx_bytes = std::size_t{1} << 30U;

/// A file on disk, and what the user knows it as.
struct input_file {
  std::string path;
  std::string name;
  int archives_around = 0;
};

// NOLINTBEGIN(misc-no-recursion): as deep as archives may nest, and as paths may be long.
class input_reader {
 public:
  input_reader(const reading_options& options, inventory& found)
      : options_(options), found_(found) {}

  void read(const std::string& path) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      is_first_visit(path);
      read_folder(path);
      note_links_out();
      return;
    }
    const file_kind kind = kind_of(path, start_of_file(path));
    if (kind != file_kind::other && kind != file_kind::gzip) {
      read_file({path, path}, kind);
      return;
    }
    found_.files.push_back({path});
    read_ptxas_log(path, found_);
    found_.add_note("A log does not show launch bounds; audit the binary to have them counted.");
  }

 private:
  template <class Read>
  void read_or_list(const std::string& name, Read read) {
    try {
      read();
    } catch (const std::runtime_error& problem) {
      found_.add_unjudged(name, problem.what());
    }
  }

  void read_file(const input_file& file, file_kind kind) {
    if (kind == file_kind::other) return;
    if (kind == file_kind::gzip || kind == file_kind::other_archive)
      throw std::runtime_error("it is packed, and only zip archives are opened; unpack it first");
    if (kind == file_kind::zip) {
      read_zip(file);
      return;
    }
    const bool is_installed = matches_any(file.name, {"?(*/)@(site|dist)-packages/*"});
    found_.files.push_back({file.name, is_installed || file.archives_around > 0});
    if (kind == file_kind::binary) {
      read_binary(std::make_shared<const mapped_file>(file.path), found_);
    } else if (kind == file_kind::ptx) {
      read_ptx(text_stream(file.path).read_all(max_ptx_bytes), options_.gpu_sms, options_.tools,
               found_);
    } else {
      read_cupy_cache(file.path);
    }
  }

  void read_cupy_cache(const std::string& path) {
    std::string code;
    read_whole_file(path, code);
    code.erase(0, cupy_checksum_bytes);
    if (kind_of("", code) != file_kind::binary) {
      read_ptx(code.substr(0, code.find('\0')), options_.gpu_sms, options_.tools, found_);
      return;
    }
    const scratch_folder folder;
    // CuPy drops a cubin's last byte, a zero, as if it ended a string.
    read_binary(std::make_shared<const mapped_file>(folder.write("code", code + '\0')), found_);
  }

  void read_zip(const input_file& file) {
    if (file.archives_around == max_nested_archives) {
      throw std::runtime_error("archives may nest " + std::to_string(max_nested_archives) +
                               " deep; unpack the outer one first");
    }
    const zip_archive archive(file.path);
    const scratch_folder folder;
    for (std::uint64_t index = 0; index < archive.members(); ++index) {
      const input_file member{folder.path() / "member", file.name + "(" + archive.name(index) + ")",
                              file.archives_around + 1};
      read_or_list(member.name, [&] {
        const file_kind kind = kind_of(archive.name(index), archive.start(index, telling_bytes));
        if (kind == file_kind::other) return;
        count_unpacked(archive.size(index));
        fs::remove(member.path);  // The last member may stay mapped, and must not be overwritten.
        archive.extract(index, member.path);
        read_file(member, kind);
      });
    }
  }

  void count_unpacked(std::uint64_t bytes) {
    if (bytes > max_member_gib << 30U || unpacked_bytes_ + bytes > max_unpacked_gib << 30U) {
      throw std::runtime_error(launchfit::detail::text(
          {"a member may unpack to ", max_member_gib, " GiB, and an input's members to ",
           max_unpacked_gib, " GiB in all; unpack it first"}));
    }
    unpacked_bytes_ += bytes;
  }

  void read_folder(const fs::path& folder) {
    std::error_code error;
    std::vector<fs::path> entries{fs::directory_iterator(folder, error), fs::directory_iterator()};
    if (error) throw std::runtime_error(error.message());
    std::sort(entries.begin(), entries.end());
    for (const fs::path& entry : entries) {
      read_or_list(entry, [&] {
        if (fs::is_directory(entry) && fs::is_symlink(entry)) {
          links_to_folders_.push_back(entry);
        } else if (fs::is_directory(entry)) {
          if (is_first_visit(entry)) read_folder(entry);
        } else if (fs::is_regular_file(entry)) {
          const file_kind kind = kind_of(entry, start_of_file(entry));
          if (kind != file_kind::other && is_first_visit(entry)) read_file({entry, entry}, kind);
        }
      });
    }
  }

  void note_links_out() {
    for (const fs::path& link : links_to_folders_) {
      if (is_first_visit(link))
        found_.add_unjudged(link, "it links to a folder outside, which is not followed");
    }
  }

  /// A library mostly has several names.
  bool is_first_visit(const fs::path& path) {
    struct stat status{};
    return stat(path.c_str(), &status) != 0 ||
           visited_.emplace(status.st_dev, status.st_ino).second;
  }

  const reading_options& options_;
  inventory& found_;
  std::uint64_t unpacked_bytes_ = 0;
  std::set<std::pair<dev_t, ino_t>> visited_;
  std::vector<fs::path> links_to_folders_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void read_input(const std::string& path, const reading_options& options, inventory& found) {
  const auto files_before = static_cast<std::ptrdiff_t>(found.files.size());
  const std::size_t unjudged_before = found.unjudged.size();
  input_reader(options, found).read(path);

  // This is no error, so that *.o may include host code.
  if (std::none_of(found.files.begin() + files_before, found.files.end(),
                   [](const audited_file& file) { return file.has_code(); }) &&
      found.unjudged.size() == unjudged_before) {
    found.add_note(path + " holds no CUDA kernel.");
  }
}

inventory read_inputs(const std::vector<std::string>& paths, const reading_options& options) {
  inventory code;
  for (const std::string& path : paths)
    naming_the_file(path, [&] { read_input(path, options, code); });
  return code;
}

void require_kernels(const inventory& code) {
  if (!code.kernels.empty()) return;
  if (code.unjudged.empty()) throw std::runtime_error(code.notes.back());
  const auto& first = *code.unjudged.begin();
  throw std::runtime_error("Cannot judge " + first.first + ": " + first.second + ".");
}

}  // namespace cli
