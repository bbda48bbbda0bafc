#include "src/code/ptx.hpp"

#include <algorithm>
#include <stdexcept>

#include "src/code/cubin.hpp"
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
  for (cubin_kernel& kernel : kernels_in(elf_file(image), target)) {
    kernel.build.origin = code_origin::compiled_ptx;
    found.add_build(kernel.symbol, kernel.build);
  }
  return {};
}

}  // namespace

std::vector<code_module> ptx_modules_in(std::string_view text) {
  // A module's .version comes just before its .target.
  const auto start_of = [&](std::size_t target) {
    if (target == none) return none;
    const std::size_t own = text.rfind(".target", target - 1);
    const std::size_t version = text.rfind(".version", own);
    return version != none && text.find(".target", version) == own ? version : own;
  };
  std::vector<code_module> modules;
  for (std::size_t at = find_directive(text, ".target", 0), next = 0; at != none; at = next) {
    const std::string name = word_at(text, at);
    const std::optional<architecture> target = architecture::parse(name);
    if (!target) throw std::runtime_error("it holds PTX for an unknown target, " + name);
    next = find_directive(text, ".target", at);
    modules.push_back(
        {{{piece_kind::ptx, *target, text.substr(0, start_of(next)).substr(start_of(at))}}});
  }
  if (modules.empty()) throw std::runtime_error("it is not PTX: it has no .target");
  return modules;
}

void list_ptx(std::string_view ptx, architecture target, inventory& found) {
  for (std::size_t at = 0; (at = find_directive(ptx, ".entry", at)) != none;)
    found.add_ptx(word_at(ptx, at), target);
}

void read_ptx(std::string_view text, const std::set<int>& gpu_sms, const toolkit& tools,
              inventory& found) {
  // Its kernels may be analysed later, and until then the copy on disk takes no memory.
  const scratch_folder folder;
  const auto file = std::make_shared<const mapped_file>(folder.write("input.ptx", text));
  architecture own;
  for (code_module& module : ptx_modules_in(file->bytes())) {
    module.file = file;
    found.add_module(module);
    own = module.pieces[0].target;
    list_ptx(module.pieces[0].stored, own, found);
  }
  file->release(file->bytes());

  const std::vector<std::string> copies = tools.copies_of("ptxas");
  if (copies.empty()) {
    found.add_note("To estimate the registers of PTX, put NVIDIA's ptxas on the PATH.");
    return;
  }
  const std::string& ptxas = copies.front();
  const std::string& path = found.files.back().path;
  bool needs_own = false;  // As the nearest, for a GPU that this PTX or this ptxas does not serve.
  for (const int sm : gpu_sms) {
    const architecture target{sm, own.suffix};
    if (target == own || !compiles_ptx(sm, own) || compile(ptxas, folder, target, found))
      needs_own = true;
  }
  if (!needs_own) return;
  if (const std::optional<std::string> errors = compile(ptxas, folder, own, found))
    found.add_unjudged(path, "ptxas could not compile it (" + *errors + ")",
                       /*are_kernels_listed=*/true);
}

}  // namespace cli
