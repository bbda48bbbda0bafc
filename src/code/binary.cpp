// Lists the kernels of a binary, and accounts for each piece that cannot be read.
#include "src/code/containers.hpp"
#include "src/code/cubin.hpp"
#include "src/code/inventory.hpp"
#include "src/code/ptx.hpp"
#include "src/code/unpacker.hpp"
#include "src/io/progress.hpp"

namespace cli {
namespace {

void list_piece(const code_piece& piece, std::string_view code, inventory& found) try {
  if (piece.kind == piece_kind::ptx) {
    list_ptx(code, piece.target, found);
    return;
  }
  for (const cubin_kernel& kernel : kernels_in(elf_file(code), piece.target))
    found.add_build(kernel.symbol, kernel.build);
} catch (const std::runtime_error& problem) {
  throw std::runtime_error(name_of(piece) + " cannot be read: " + problem.what());
}

}  // namespace

void read_binary(const std::shared_ptr<const mapped_file>& file, inventory& found) {
  const std::string name = found.files.back().path;
  unpacker pieces;
  progress_line progress;
  for (const code_module& module : modules_in(file)) {
    found.add_module(module);
    const std::string where = module.member.empty() ? name : name + '(' + module.member + ')';
    std::vector<std::string> problems;
    for (const code_piece& piece : module.pieces) {
      try {
        list_piece(piece, pieces.code_of(piece), found);
      } catch (const std::runtime_error& problem) {
        problems.emplace_back(problem.what());
      }
      module.release(piece);
    }
    for (const std::string& problem : problems)
      found.add_unjudged(where, problem,
                         /*are_kernels_listed=*/problems.size() < module.pieces.size());
    progress.show(std::to_string(found.kernels.size()) + " kernels so far, reading " + name);
  }
}

}  // namespace cli
