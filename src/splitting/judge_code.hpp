// The analysis of one piece of code. Each function gives a verdict for those of the kernels that
// the piece defines.
#pragma once

#include <set>

#include "src/code/elf_file.hpp"
#include "src/remedy/split_verdict.hpp"
#include "src/splitting/disassembler.hpp"

namespace cli {

split_verdicts judge_ptx(std::string_view text, const std::set<std::string>& symbols);

/// Throws std::runtime_error if the cubin is damaged.
split_verdicts judge_cubin(const elf_file& elf, architecture target,
                           const std::set<std::string>& symbols, disassembler& nvdisasm);

}  // namespace cli
