#include "src/run/source_lines.hpp"

#include <launchfit/planner/kernel_name.hpp>
#include <sstream>

#include "src/code/elf_file.hpp"
#include "src/io/mapped_file.hpp"
#include "src/io/strings.hpp"

namespace cli::run {
namespace {

struct source_line {
  std::string function;  ///< Mangled.
  std::string place;     ///< file:line
};

bool has_debug_information(const std::string& path) try {
  const mapped_file file(path);
  const elf_file elf(file.bytes());
  return elf.section(".debug_line").sh_size != 0 || elf.section(".gnu_debuglink").sh_size != 0;
} catch (const std::runtime_error&) {
  return false;
}

std::unique_ptr<subprocess> reader_for(const std::string& path) {
  const std::string addr2line = find_program("addr2line");
  if (addr2line.empty() || !has_debug_information(path)) return nullptr;
  return std::make_unique<subprocess>(std::vector<std::string>{
      addr2line, "--addresses", "--functions", "--inlines", "--exe=" + path});
}

/// The line of a call, and those that it was inlined into.
std::vector<source_line> look_up(const subprocess& addr2line, std::uint64_t return_offset) {
  // Each answer starts with its address, so that of a second one shows where the first ends.
  std::ostringstream question;
  question << std::hex << return_offset - 1 << "\nffffffffffff\n";
  addr2line.write(question.str());
  std::vector<std::string> lines;
  for (std::string line;
       !(line = addr2line.read_line()).empty() && trimmed(line) != "0x0000ffffffffffff";)
    lines.push_back(trimmed(line.substr(0, line.find(" (discriminator"))));
  addr2line.read_line();  // The second one's function,
  addr2line.read_line();  // and its place.

  std::vector<source_line> found;
  for (std::size_t at = 1; at + 1 < lines.size(); at += 2)
    found.push_back({lines[at], lines[at + 1]});
  return found;
}

/// Between a launch and the driver stand the kernel's host stub, CUDA's headers, and perhaps ours.
bool is_launch_site(const source_line& line, const std::string& symbol) {
  const auto bare_name = [](const std::string& mangled) {
    std::string name = launchfit::detail::demangle(mangled);
    name = name.substr(0, name.find_first_of("<(", name.rfind("namespace)") + 1));
    return name.substr(name.find_last_of(": ") + 1);
  };
  return matches_any(line.place, {"*:[1-9]*([0-9])"}) && !starts_with(line.place, "??") &&
         !matches_any(line.place, {"*.stub.c:*", "*/cuda_runtime.h:*", "*/crt/*.h:*",
                                   "*/include/launchfit/*"}) &&
         !holds(line.function, "__device_stub") && bare_name(line.function) != bare_name(symbol);
}

}  // namespace

std::string calling_library(const std::vector<caller>& callers) {
  for (const caller& each : callers) {
    if (!matches_any(each.file, {"*/libcuda?(rt)[.-]*([!/])"})) return each.file;
  }
  return {};
}

std::string source_lines::launch_site(const std::vector<caller>& callers,
                                      const std::string& symbol) {
  const std::string library = calling_library(callers);
  const auto [reader, is_new] = readers_.try_emplace(library);
  if (is_new) reader->second = reader_for(library);
  for (const caller& each : callers) {
    if (each.file != library || !reader->second) continue;
    for (const source_line& line : look_up(*reader->second, each.offset)) {
      if (is_launch_site(line, symbol)) return line.place;
    }
  }
  return {};
}

}  // namespace cli::run
