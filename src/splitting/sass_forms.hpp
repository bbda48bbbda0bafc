// The forms of machine code that the analysis understands, with all that each reads and writes.
// An instruction in any other form makes its kernel unsplittable.
#pragma once

#include <string>

#include "src/splitting/sass_instruction.hpp"

namespace cli::splitting {

enum class sass_class {
  compute,       ///< Its results are a function of its sources.
  across_lanes,  ///< Other lanes see its sources, and its results come from theirs.
  load,
  store,
  atomic,
  ordering,  ///< A fence or a pause.
};

struct sass_role {
  bool is_result = false;
  int words = 1;
};

struct sass_form {
  sass_class what;
  std::vector<sass_role> roles;  ///< One for each operand.
};

/// Nothing unless the opcode is listed with each of these modifiers, and these kinds of operand.
std::optional<sass_form> form_of(const sass_instruction& step);

}  // namespace cli::splitting
