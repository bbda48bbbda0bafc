// A PTX module as the things that it declares, each with its text.
#pragma once

#include <string>
#include <vector>

#include "src/code/ptx_lexer.hpp"

namespace cli::twins {

struct declaration {
  enum kind_type { kernel, function, prototype, variable };

  kind_type kind = variable;
  std::string_view name;
  std::string_view head;  ///< Up to its body, its `=` or its semicolon.
  std::string_view rest;  ///< The body with its braces, or the initialiser.

  /// Whether a word of its head starts so, as .shared does.
  bool has(std::string_view directive) const;
};

/// Views of the text, which must outlive it. Debug information is left out.
struct ptx_outline {
  /// Throws std::runtime_error if it cannot be read.
  explicit ptx_outline(std::string_view text);

  std::string_view version;
  std::vector<std::string_view> target;  ///< sm_90, and any options.
  std::string_view address_size;
  std::vector<std::string_view> pragmas;
  std::vector<declaration> declarations;
};

/// All the tokens of some PTX, but for its .loc lines.
std::vector<std::string_view> tokens_of(std::string_view text);

/// If `tokens[at]` is the opcode of a call, the place of its callee. Otherwise 0.
std::size_t callee_after(const std::vector<std::string_view>& tokens, std::size_t at);

/// A string or a table that the compiler made, and that nothing writes. A twin has its own copy.
bool is_compilers_constant(const declaration& variable);

/// One that the host or other kernels may use, so that a twin must use the original's.
bool is_shared_with_original(const declaration& variable);

}  // namespace cli::twins
