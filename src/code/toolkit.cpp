#include "src/code/toolkit.hpp"

#include <glob.h>

#include <set>
#include <stdexcept>

#include "src/io/filesystem.hpp"
#include "src/io/strings.hpp"
#include "src/io/subprocess.hpp"

namespace cli {
namespace {

/// Adds what `pattern` matches below `folder`, whose own name is no pattern.
void add_matches(const std::string& folder, const std::string& pattern,
                 std::vector<std::string>& to) {
  if (folder.empty()) return;
  std::string escaped;
  for (const char c : folder) escaped += c == '/' ? std::string("/") : std::string{'\\', c};
  glob_t found{};
  if (glob((escaped + pattern).c_str(), GLOB_BRACE, nullptr, &found) == 0)
    to.insert(to.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
}

/// pip puts the programs among the packages, and not in an environment's bin. Triton, which PyTorch
/// brings with it, has copies too.
std::vector<std::string> folders_of_pip() {
  std::vector<std::string> prefixes{
      environment_variable("VIRTUAL_ENV"), environment_variable("CONDA_PREFIX"),
      environment_variable("PYTHONUSERBASE"), environment_variable("HOME") + "/.local"};
  for (const std::string& folder : folders_on_path()) prefixes.push_back(folder + "/..");
  std::vector<std::string> folders;
  for (const std::string& prefix : prefixes) {
    add_matches(prefix, "/lib/python3*/{site,dist}-packages/{nvidia/*,triton/backends/nvidia}/bin",
                folders);
  }
  return folders;
}

}  // namespace

toolkit::toolkit(const std::string& named) {
  if (named.empty()) return;
  if (!fs::exists(named)) throw std::runtime_error(named + ": No such file or directory.");
  first_folder_ = fs::is_directory(named) ? fs::absolute(named) : fs::absolute(named).parent_path();
}

std::vector<std::string> toolkit::copies_of(const std::string& program) const {
  std::vector<std::string> folders;
  add_matches(first_folder_, "{,/bin}", folders);
  for (const std::string& folder : folders_on_path()) folders.push_back(folder);
  for (const char* home : {"CUDA_HOME", "CUDA_PATH"})
    add_matches(environment_variable(home), "/bin", folders);
  // Where the scripts put theirs, in a build and once it is installed.
  add_matches(fs::read_symlink("/proc/self/exe").parent_path(),
              "/{../dependencies," LAUNCHFIT_PRIVATE_FOLDER "}/nvdisasm-*/bin", folders);
  for (const std::string& folder : folders_of_pip()) folders.push_back(folder);
  add_matches("/", "{usr/local,opt}/cuda*/bin", folders);

  std::vector<std::string> copies;
  std::set<fs::path> seen;
  for (const std::string& folder : folders) {
    const fs::path file = fs::absolute(folder) / program;
    if (is_program(file) && seen.insert(fs::canonical(file)).second) copies.push_back(file);
  }
  return copies;
}

}  // namespace cli
