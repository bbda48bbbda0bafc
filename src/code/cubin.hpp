// What a cubin says of itself and of its kernels. Reading throws std::runtime_error if it is
// damaged.
#pragma once

#include <set>

#include "src/code/elf_file.hpp"
#include "src/code/inventory.hpp"

namespace cli {

inline bool is_cubin(const Elf64_Ehdr& header) {
  constexpr int cuda_machine = 190;  // An old elf.h lacks EM_CUDA.
  return header.e_machine == cuda_machine;
}

struct cubin_architectures {
  architecture real;
  int virtual_sm = 0;  ///< Of the PTX that it was compiled from, which decided __CUDA_ARCH__.
};

cubin_architectures architectures_of(const elf_file& cubin);

struct cubin_kernel {
  std::string symbol;
  std::uint64_t symbol_index = 0;
  kernel_build build;
  bool has_barrier = false;
};

std::vector<cubin_kernel> kernels_in(const elf_file& elf, architecture target);

/// A cubin with only those functions, by their symbols' indices, which stay as they were. nvdisasm
/// takes seconds to load a large cubin, however little it is to print.
std::string excerpt_of(const elf_file& cubin, const std::set<std::uint64_t>& functions);

}  // namespace cli
