#include "src/io/replace_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "src/io/open_file.hpp"

namespace cli {
namespace {

void require(bool succeeded, const std::string& path) {
  if (!succeeded)
    throw std::runtime_error("Cannot write " + path + ": " + std::strerror(errno) + ".");
}

bool write_all(std::FILE* file, const std::string& contents) {
  return std::fwrite(contents.data(), 1, contents.size(), file) == contents.size() &&
         std::fflush(file) == 0;
}

/// A new file beside `path`. It is removed, unless it takes the place of that one.
class draft {
 public:
  explicit draft(const std::string& path) : path_(path), name_(path + ".new-XXXXXX") {
    const int descriptor = mkostemp(name_.data(), O_CLOEXEC);
    require(descriptor >= 0, path);
    file_.reset(fdopen(descriptor, "wb"));
  }
  ~draft() {
    if (!is_kept_) unlink(name_.c_str());
  }
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;

  int descriptor() const { return fileno(file_.get()); }
  void write(const std::string& contents) const {
    require(write_all(file_.get(), contents), path_);
  }

  void take_its_place() {
    require(std::rename(name_.c_str(), path_.c_str()) == 0, path_);
    is_kept_ = true;
  }

  /// Returns its name.
  const std::string& keep() {
    is_kept_ = true;
    return name_;
  }

 private:
  std::string path_;
  std::string name_;
  file_pointer file_;
  bool is_kept_ = false;
};

std::string without_links(const std::string& path) {
  return fs::exists(path) ? fs::canonical(path).string() : path;
}

mode_t mode_of_new_file() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

/// The draft stays as a copy, if this fails once the file has begun to change.
void write_in_place(const std::string& path, const std::string& contents, draft& copy) {
  const file_pointer file(std::fopen(path.c_str(), "r+be"));
  require(file != nullptr, path);
  const int descriptor = fileno(file.get());
  const auto size = static_cast<off_t>(contents.size());
  require(size == 0 || (errno = posix_fallocate(descriptor, 0, size)) == 0, path);
  if (!write_all(file.get(), contents) || ftruncate(descriptor, size) != 0 ||
      fsync(descriptor) != 0)
    require(false, path + ", whose new contents are in " + copy.keep());
}

}  // namespace

void replace_file(const std::string& path, const std::string& contents) {
  const std::string file = without_links(path);
  draft fresh(file);
  fresh.write(contents);
  require(fsync(fresh.descriptor()) == 0, path);

  struct stat old{};
  const bool exists = stat(file.c_str(), &old) == 0;
  if (exists && (old.st_nlink > 1 || fchown(fresh.descriptor(), old.st_uid, old.st_gid) != 0)) {
    write_in_place(file, contents, fresh);
    return;
  }
  require(fchmod(fresh.descriptor(), exists ? old.st_mode : mode_of_new_file()) == 0, path);
  fresh.take_its_place();
}

void replace_private_file(const std::string& path, const std::string& contents) {
  draft fresh(path);
  fresh.write(contents);
  fresh.take_its_place();
}

void require_replaceable(const std::string& path) {
  if (path.empty() || (fs::exists(path) && !fs::is_regular_file(path)))
    throw std::runtime_error("Cannot write \"" + path + "\": it is not a regular file.");
  require(!fs::exists(path) || access(path.c_str(), W_OK) == 0, path);
  const draft trial(without_links(path));
}

}  // namespace cli
