// Has cuobjdump unpack a binary's cubins and PTX, and reads each as it appears.
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "src/audit/inventory.hpp"
#include "src/io/filesystem.hpp"
#include "src/io/progress.hpp"
#include "src/io/subprocess.hpp"

namespace cli {
namespace {

std::string find_cuobjdump(const std::string& given) {
  if (!given.empty()) {
    if (access(given.c_str(), X_OK) != 0)
      throw std::runtime_error(given + ": " + std::strerror(errno));
    return fs::absolute(given);
  }
  std::vector<std::string> folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* const home = std::getenv(variable))
      folders.push_back(std::string(home) + "/bin");
  }
  folders.emplace_back("/usr/local/cuda/bin");
  const std::string found = find_program("cuobjdump", folders);
  if (!found.empty()) return fs::absolute(found);
  throw std::runtime_error(
      "that needs NVIDIA's cuobjdump, which was not found. It comes with the CUDA toolkit, or "
      "alone "
      "with `conda install -c conda-forge cuda-cuobjdump` or `pip install nvidia-cuda-cuobjdump`. "
      "Put it on the PATH, or name it with --cuobjdump");
}

class scratch_folder {
 public:
  scratch_folder() : path_(fs::temp_directory_path() / "launchfit-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      throw std::runtime_error("cannot create " + path_ + ": " + std::strerror(errno));
    }
  }
  ~scratch_folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

void read_ptx(const std::string& ptx, architecture target, inventory& found) {
  const std::string keyword = ".entry ";
  for (std::size_t at = ptx.find(keyword); at != std::string::npos; at = ptx.find(keyword, at)) {
    at += keyword.size();
    found.add_ptx(ptx.substr(at, ptx.find_first_of("( \t\r\n", at) - at), target);
  }
}

/// Reads a file such as input.7.sm_90a.cubin and removes it, so that a library whose code unpacks
/// to gigabytes needs little room.
void consume(const fs::path& file, std::string& buffer, inventory& found) {
  const std::string suffix = file.stem().extension();
  const std::optional<architecture> target =
      architecture::parse(suffix.substr(suffix.empty() ? 0 : 1));
  if (!target)
    throw std::runtime_error("cuobjdump gave no architecture for " + file.filename().string());

  buffer.resize(fs::file_size(file));
  if (!std::ifstream(file, std::ios::binary)
           .read(buffer.data(), static_cast<std::streamsize>(buffer.size()))) {
    throw std::runtime_error("cannot read " + file.string());
  }
  fs::remove(file);
  if (file.extension() == ".ptx") {
    read_ptx(buffer, *target, found);
  } else {
    read_cubin(buffer, *target, found);
  }
}

}  // namespace

void read_binary(const std::string& path, const std::string& cuobjdump, inventory& found) {
  const scratch_folder scratch;
  // cuobjdump names its output after its input, so the input gets a name that holds no surprises.
  const fs::path link = fs::path(scratch.path()) / "input.bin";
  fs::create_symlink(fs::absolute(path), link);
  subprocess unpacker(
      {find_cuobjdump(cuobjdump), "--extract-elf", "all", "--extract-ptx", "all", link},
      scratch.path());

  // Each line names a file, which is whole once the next one is named.
  progress_line progress;
  std::string buffer;
  std::string unfinished;
  const auto finish = [&] {
    if (!unfinished.empty()) consume(fs::path(scratch.path()) / unfinished, buffer, found);
    progress.show(std::to_string(found.kernels.size()) + " kernels so far, reading " + path);
  };
  for (char line[4096]; std::fgets(line, sizeof line, unpacker.output()) != nullptr;) {
    const std::string text = line;
    const std::size_t name = text.find(": input.");
    if (text.rfind("Extracting", 0) != 0 || name == std::string::npos) continue;
    finish();
    unfinished = text.substr(name + 2, text.find_first_of(" \r\n", name + 2) - name - 2);
  }

  const subprocess::ending ended = unpacker.wait();
  if (!ended.succeeded && ended.errors.find("does not contain device code") == std::string::npos) {
    throw std::runtime_error(
        "cuobjdump failed on it; it may be damaged, or newer than cuobjdump (" + ended.errors +
        ")");
  }
  finish();
}

}  // namespace cli
