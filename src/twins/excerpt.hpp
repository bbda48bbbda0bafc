// Cuts one kernel out of its module, with all that it uses, and judges what twins it can have.
#pragma once

#include <optional>
#include <string_view>

#include "src/remedy/twin_verdict.hpp"

namespace cli::twins {

struct excerpt {
  twin_verdict verdict;
  std::string ptx;  ///< Empty if it can have no twin.
};

/// Nothing unless the module defines that kernel. Throws std::runtime_error if it cannot be read.
std::optional<excerpt> excerpt_of(std::string_view module, const std::string& symbol);

/// Whether they differ only in the numbers that a compiler gives to its labels, file by file.
bool is_same_code(const excerpt& a, const excerpt& b);

}  // namespace cli::twins
