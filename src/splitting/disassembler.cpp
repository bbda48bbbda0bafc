#include "src/splitting/disassembler.hpp"

#include <cstring>

#include "src/io/subprocess.hpp"

namespace cli {
namespace {

/// nvdisasm 13 reads nothing older.
constexpr int turing = 75;

/// "12.9, V12.9.88", or nothing.
std::string release_of(const std::string& nvdisasm) {
  constexpr std::string_view heading = "release ";
  std::string release;
  subprocess running({nvdisasm, "--version"});
  running.for_each_line([&](std::string_view line) {
    if (holds(line, heading)) release = line.substr(line.find(heading) + heading.size());
  });
  running.wait();
  return release;
}

/// An old one may read a new toolkit's cubin, but then leaves out where its jumps lead.
std::vector<std::string> newest_first(std::vector<std::string> copies) {
  if (copies.size() < 2) return copies;
  std::map<std::string, std::string> releases;
  for (const std::string& each : copies) releases[each] = release_of(each);
  std::sort(copies.begin(), copies.end(), [&](const auto& a, const auto& b) {
    return strverscmp(releases[a].c_str(), releases[b].c_str()) > 0;
  });
  return copies;
}

}  // namespace

std::string disassembler::what_to_install(int sm) {
  const std::string old = "`conda install -c conda-forge cuda-nvdisasm=12`";
  const std::string newest = "`pip install nvidia-cuda-nvdisasm`";
  if (sm == 0) {
    return "NVIDIA's nvdisasm: the CUDA toolkit's, or alone with " + newest +
           ", or for a GPU before sm_75 with " + old;
  }
  return sm < turing ? "nvdisasm 12 or older, since 13 cannot read sm_" + std::to_string(sm) +
                           ": JetPack's CUDA toolkit has it, and so does " + old
                     : "the nvdisasm of the toolkit that compiled it, or the newest with " + newest;
}

std::vector<std::string> disassembler::copies() const {
  const std::string chosen = environment_variable("LAUNCHFIT_NVDISASM");
  if (chosen.empty()) return tools_.copies_of("nvdisasm");
  if (!is_program(chosen)) return {};
  return {fs::absolute(chosen)};
}

splitting::sass_listing disassembler::listing_of(std::string_view cubin, architecture target,
                                                 bool follows_jump_tables) {
  if (!newest_first_) newest_first_ = newest_first(copies());
  const std::vector<std::string>& all = *newest_first_;
  std::string failures = all.empty() ? "no nvdisasm was found" : "";
  const descriptor file = file_in_memory();
  if (!file.write_at(0, cubin)) throw std::runtime_error(std::strerror(errno));
  for (std::size_t tried = 0; tried < all.size(); ++tried) {
    const std::size_t index = (last_to_read_[target.sm] + tried) % all.size();
    std::vector<std::string> command{all[index], "--print-code", "--no-vliw", "/dev/stdin"};
    if (!follows_jump_tables) command.emplace_back("--no-dataflow");
    subprocess running(command, "", &file);
    splitting::sass_listing listing;
    running.for_each_line([&](std::string_view line) { listing.add_line(line); });
    const subprocess::ending ended = running.wait();
    if (ended.succeeded && !listing.sections.empty()) {
      last_to_read_[target.sm] = index;
      return listing;
    }
    failures += (tried == 0 ? "" : "; ") + all[index] + " cannot read its " + target.name() +
                " code (" + ended.errors + ")";
  }
  throw std::runtime_error(failures + ". Install " + what_to_install(target.sm));
}

}  // namespace cli
