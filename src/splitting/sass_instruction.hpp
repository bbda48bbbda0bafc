// One line of machine code in its parts, and what its operands mean.
#pragma once

#include <map>

#include "src/splitting/opcode.hpp"
#include "src/splitting/program.hpp"

namespace cli::splitting {

/// The functions of the driver that a kernel may call, and the addresses that they are given here.
/// No real function has an odd one.
enum builtin : int { no_builtin = 0, assertion_failure = 0x7A55E27F, formatted_print = 0x7A55E281 };

inline builtin builtin_named(std::string_view name) {
  return name == "__assertfail" ? assertion_failure
         : name == "vprintf"    ? formatted_print
                                : no_builtin;
}

/// What the cubin says beside its code.
struct sass_facts {
  int sm = 0;
  std::map<integer, builtin> builtins;  ///< By where bank 4 holds their addresses.

  bool is_maxwell() const { return sm < 70; }  ///< Or Pascal, which has the same instructions.
};

struct sass_operand {
  enum class kind { other, register_, predicate, constant, number, address, label, flags };

  kind what = kind::other;
  std::string name;  ///< R4, UP0, 0x10, a label, or what is within the last brackets.
  bool is_negated = false;
  bool is_inverted = false;  ///< By ~ or !.
  bool is_absolute = false;
  std::string suffix;  ///< H1, CC or H0_H0.
  integer bank = 0;
  expressions descriptor;

  bool is(kind other) const { return what == other; }
};

/// Its methods throw not_splittable for whatever they do not understand.
class sass_instruction {
 public:
  sass_instruction(const sass_facts& of_cubin, program& code, instruction& into,
                   const std::string& line);

  const sass_facts& facts;
  instruction& made;
  opcode op{""};
  std::vector<sass_operand> operands;
  std::vector<std::string> branch_targets;  ///< Of a jump through a table.

  /// Apart from the constructor, since some instructions that do nothing have odd ones.
  void read_operands();

  const sass_operand& at(std::size_t index) const;
  bool is_predicate(std::size_t index) const;

  /// One word of an operand, or of the run of registers that it starts, without its signs.
  expression word(const sass_operand& operand, int index = 0);
  expression predicate(const sass_operand& operand);
  /// Everything that an operand of that many words reads.
  void add_inputs(const sass_operand& operand, int words, expressions& to);

  /// Cuts the result to 32 bits, or for a predicate takes it as it is.
  void assign(const sass_operand& operand, const expression& result, int index = 0);

  /// Before sm_70: the carry, and the other condition flags.
  expression carry() { return code_.read("carry", 2); }
  expression flags() { return code_.read("flags", 3); }
  std::size_t variable_of(const sass_operand& predicate) {
    return code_.variable(predicate.name, 1);
  }
  std::size_t flags_variable() { return code_.variable("flags", 3); }
  std::size_t callee_variable() { return code_.variable("callee", 32); }
  void assign_flags(const expression& carry_out, const expressions& inputs);

  [[noreturn]] void refuse() const { throw unknown_instruction(op.text); }

 private:
  sass_operand parse_operand(std::string text);
  std::string register_after(const std::string& name, int index) const;
  expression constant_word(const sass_operand& operand, int index);
  expression driver_word(integer offset) const;

  program& code_;
  std::string operand_text_;
};

std::optional<integer> sass_number(const std::string& text);

}  // namespace cli::splitting
