// Cuts a PTX module into functions, and those into statements.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "src/code/ptx_lexer.hpp"

namespace cli::splitting {

using tokens = std::vector<std::string_view>;

struct ptx_function {
  bool is_kernel = false;
  bool fixes_its_block = false;  ///< By .reqntid, or a cluster.
  std::string_view body;         ///< With its braces.
};

/// Views of the text, which must outlive it.
struct ptx_module {
  explicit ptx_module(std::string_view text);

  std::map<std::string, ptx_function> functions;
  std::set<std::string_view> shared_variables;
};

/// Each is a brace, a label with its colon, or what comes before a semicolon. Throws
/// not_splittable.
std::vector<tokens> statements_of(const ptx_function& function);

}  // namespace cli::splitting
