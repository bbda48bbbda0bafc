#include "src/code/ptx.hpp"

#include <algorithm>
#include <stdexcept>

#include "src/code/toolkit.hpp"
#include "src/io/open_file.hpp"
#include "src/io/scratch_folder.hpp"
#include "src/io/strings.hpp"
#include "src/io/subprocess.hpp"

namespace cli {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr const char* blanks = " \t\r\n";

/// Where the directive next ends, other than in a comment, a string or a mere declaration.
std::size_t find_directive(std::string_view ptx, std::string_view directive, std::size_t from) {
  for (std::size_t at = from; (at = ptx.find(directive, at)) != none;) {
    const std::size_t line = ptx.find_last_of("\r\n", at) + 1;
    const std::string_view before = ptx.substr(line, at - line);
    at += directive.size();
    if (ptx.substr(at, 1).find_first_of(blanks) == 0 && !holds(before, "//") &&
        !holds(before, "\"") && !holds(before, ".extern"))
      return at;
  }
  return none;
}

std::string word_at(std::string_view ptx, std::size_t at) {
  ptx.remove_prefix(std::min(ptx.find_first_not_of(blanks, at), ptx.size()));
  return std::string(ptx.substr(0, ptx.find_first_of("({,/ \t\r\n")));
}

/// Returns what ptxas said if it failed.
std::optional<std::string> compile(const std::string& ptxas, const scratch_folder& folder,
                                   architecture target, inventory& found) {
  subprocess running({ptxas, "-arch=" + target.name(), "input.ptx", "-o", "output.cubin"},
                     folder.path());
  running.for_each_line([](std::string_view) {});
  const subprocess::ending ended = running.wait();
  if (!ended.succeeded) return ended.errors;
  std::string image;
  read_whole_file(folder.path() / "output.cubin", image);
  read_cubin(image, target, found, code_origin::compiled_ptx);
  return {};
}

}  // namespace

std::vector<architecture> list_ptx(std::string_view ptx, inventory& found) {
  std::vector<architecture> targets;
  for (std::size_t at = find_directive(ptx, ".target", 0); at != none;) {
    const std::string name = word_at(ptx, at);
    const std::optional<architecture> target = architecture::parse(name);
    if (!target) throw std::runtime_error("it holds PTX for an unknown target, " + name);
    const std::size_t next = find_directive(ptx, ".target", at);
    const std::size_t start = at;
    const std::string_view module = ptx.substr(0, next);
    while ((at = find_directive(module, ".entry", at)) != none)
      found.add_ptx(word_at(module, at), *target);
    if (found.on_piece) found.on_piece({*target, true, module.substr(start)});
    targets.push_back(*target);
    at = next;
  }
  return targets;
}

void read_ptx(std::string_view ptx, const std::set<int>& gpu_sms, inventory& found) {
  const std::vector<architecture> targets = list_ptx(ptx, found);
  if (targets.empty()) throw std::runtime_error("it is not PTX: it has no .target");
  const architecture own = targets.back();
  const std::string& path = found.files.back().path;
  const std::string ptxas = find_toolkit_program("ptxas");
  if (ptxas.empty()) {
    found.add_note("To estimate the registers of PTX, put NVIDIA's ptxas on the PATH.");
    return;
  }

  const scratch_folder folder;
  folder.write("input.ptx", ptx);
  bool needs_own = false;  // As the nearest, for a GPU that this PTX or this ptxas does not serve.
  for (const int sm : gpu_sms) {
    const architecture target{sm, own.suffix};
    if (target == own || !compiles_ptx(sm, own) || compile(ptxas, folder, target, found))
      needs_own = true;
  }
  if (!needs_own) return;
  if (const std::optional<std::string> errors = compile(ptxas, folder, own, found))
    found.add_unjudged(path, "ptxas could not compile it (" + *errors + ")");
}

}  // namespace cli
