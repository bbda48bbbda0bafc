#include "src/splitting/sass_instruction.hpp"

#include <launchfit/model/text.hpp>

#include "src/io/digits.hpp"

namespace cli::splitting {
namespace {

using kind = sass_operand::kind;

/// Bank 0 starts with what the driver sets for each launch. The kernel's parameters follow.
struct bank_layout {
  integer block_size;  ///< Three words, as is the next.
  integer grid_size;
  integer parameters;
  /// The stack, the window onto local memory, and the descriptor of global memory.
  std::initializer_list<int> harmless;
  integer shared_window;
};

const bank_layout& layout_for(int sm) {
  static const bank_layout maxwell{0x8, 0x14, 0x140, {0x4, 0x20, 0x104}, 0x0};
  static const bank_layout volta{0x0, 0xC, 0x160, {0x20, 0x24, 0x28, 0x118, 0x11C}, 0x18};
  static const bank_layout hopper{0x0, 0xC, 0x210, {0x20, 0x24, 0x28, 0x208, 0x20C}, 0x18};
  static const bank_layout blackwell{0x360, 0x370, 0x380, {0x2F8, 0x2FC, 0x358, 0x35C, 0x37C}, -1};
  return sm < 70 ? maxwell : sm < 90 ? volta : sm < 100 ? hopper : blackwell;
}

/// What follows the letter, which may have a U before it; or nothing.
std::string_view after_letter(std::string_view name, char letter) {
  if (starts_with(name, "U")) name.remove_prefix(1);
  return !name.empty() && name[0] == letter ? name.substr(1) : "";
}

bool is_register(const std::string& name) {
  const std::string_view number = after_letter(name, 'R');
  return number == "Z" || (!number.empty() && number.size() <= 3 &&
                           number.find_first_not_of(digits) == std::string::npos);
}

bool names_predicate(const std::string& name) {
  const std::string_view number = after_letter(name, 'P');
  return number.size() == 1 && holds("0123456T", number);
}

/// Also half of a symbol's address, as in 32@lo(table), and floats such as -QNAN and 1.NEG.
bool is_number(std::string_view text) {
  if (starts_with(text, "-") || starts_with(text, "+")) text.remove_prefix(1);
  return (!text.empty() && holds(digits, text.substr(0, 1))) ||
         is_among(std::string(text.substr(0, text.find('.'))), " INF QNAN SNAN ");
}

bool is_zero_register(const std::string& name) { return name == "RZ" || name == "URZ"; }

std::vector<std::string> split_at(char separator, const std::string& text) {
  std::vector<std::string> parts;
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find(separator, at), text.size());
    parts.push_back(trimmed(std::string_view(text).substr(at, end - at)));
  }
  return parts;
}

void erase_all(std::string& text, std::string_view part) {
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string::npos;)
    text.erase(at, part.size());
}

}  // namespace

std::optional<integer> sass_number(const std::string& text) {
  const std::size_t first = starts_with(text, "-") ? 3 : 2;
  if (text.size() <= first || text.size() > 19 || text.compare(first - 2, 2, "0x") != 0 ||
      text.find_first_not_of("0123456789abcdef", first) != std::string::npos)
    return {};
  const integer size = std::strtoull(text.c_str() + first, nullptr, 16);
  return text[0] == '-' ? -size : size;
}

sass_instruction::sass_instruction(const sass_facts& of_cubin, program& code, instruction& into,
                                   const std::string& line)
    : facts(of_cubin), made(into), code_(code) {
  std::string text = line.substr(0, line.rfind(';'));
  const std::size_t note = text.find("(*\"");
  if (note != std::string::npos) {
    const std::string_view heading = "(*\"BRANCH_TARGETS ";
    const std::size_t list = note + heading.size();
    if (starts_with(text.substr(note), heading))
      branch_targets = split_at(',', text.substr(list, text.find('"', list) - list));
    text.erase(note);
  }
  const auto take_word = [&] {
    text = trimmed(text);
    std::string word = text.substr(0, text.find_first_of(" \t"));
    text.erase(0, word.size());
    return word;
  };
  op = opcode(take_word());
  if (starts_with(op.text, "@")) {
    made.guard = predicate(parse_operand(op.text.substr(1)));
    op = opcode(take_word());
  }
  operand_text_ = text;
  if (!holds(line, ";") || line.size() > 100000) refuse();
}

void sass_instruction::read_operands() {
  erase_all(operand_text_, ".reuse");
  for (std::string& each : split_at(',', trimmed(operand_text_))) {
    // RET and BRX have only a space after their register.
    const std::size_t space = each.find(' ');
    if (space != std::string::npos && is_register(each.substr(0, space))) {
      operands.push_back(parse_operand(each.substr(0, space)));
      each.erase(0, space);
    }
    operands.push_back(parse_operand(each));
  }
}

sass_operand sass_instruction::parse_operand(std::string text) {
  sass_operand operand;
  erase_all(text, " ");
  if (starts_with(text, "`(") && text.back() == ')') {
    operand.what = kind::label;
    operand.name = text.substr(2, text.size() - 3);
    return operand;
  }
  operand.name = text;
  if (is_number(text)) {
    operand.what = kind::number;
    return operand;
  }
  for (; !text.empty() && holds("-~!", text.substr(0, 1)); text.erase(0, 1))
    (text[0] == '-' ? operand.is_negated : operand.is_inverted) = true;
  operand.is_absolute = holds(text, "|");
  erase_all(text, "|");

  const std::size_t open = text.rfind('[');
  const std::size_t close = text.rfind(']');
  if (open == std::string::npos) {
    const std::size_t point = std::min(text.find('.'), text.size());
    operand.name = text.substr(0, point);
    operand.suffix = text.substr(std::min(point + 1, text.size()));
    if (is_register(operand.name)) operand.what = kind::register_;
    if (names_predicate(operand.name) && operand.suffix.empty()) operand.what = kind::predicate;
    if (operand.name == "CC") operand.what = kind::flags;
    return operand;
  }
  if (close == std::string::npos || close < open) refuse();
  const std::string before = text.substr(0, open);
  operand.name = text.substr(open + 1, close - open - 1);
  operand.suffix = text.substr(std::min(close + 2, text.size()));
  operand.what = starts_with(before, "c[") ? kind::constant : kind::address;
  const auto index_after = [&](std::string_view start) {
    return starts_with(before, start) && before.back() == ']'
               ? before.substr(start.size(), before.size() - start.size() - 1)
               : "";
  };
  if (const std::optional<integer> bank = sass_number(index_after("c["))) {
    operand.bank = *bank;
  } else if (const std::string first = index_after("desc["); is_register(first)) {
    operand.descriptor = {code_.read(first, 32), code_.read(register_after(first, 1), 32)};
  } else if (!before.empty()) {
    refuse();
  }
  return operand;
}

const sass_operand& sass_instruction::at(std::size_t index) const {
  if (index >= operands.size()) refuse();
  return operands[index];
}

bool sass_instruction::is_predicate(std::size_t index) const {
  return index < operands.size() && operands[index].is(kind::predicate);
}

std::string sass_instruction::register_after(const std::string& name, int index) const {
  if (!is_register(name)) refuse();
  if (is_zero_register(name) || index == 0) return name;
  const std::size_t number = name.find('R') + 1;
  return name.substr(0, number) + std::to_string(std::stoi(name.substr(number)) + index);
}

expression sass_instruction::driver_word(integer offset) const {
  const bank_layout& layout = layout_for(facts.sm);
  for (int axis = 0; axis < 3; ++axis) {
    if (offset == layout.block_size + integer{4} * axis) return read_place(place::block_size, axis);
    if (offset == layout.grid_size + integer{4} * axis) return read_place(place::grid_size, axis);
  }
  if (std::count(layout.harmless.begin(), layout.harmless.end(), offset) != 0) return unmodelled();
  return refusal({offset == layout.shared_window ? split_obstacle::shared_memory
                                                 : split_obstacle::driver_value});
}

expression sass_instruction::constant_word(const sass_operand& operand, int index) {
  const bool is_driver_bank = operand.bank == 0;
  const integer parameters = layout_for(facts.sm).parameters;
  if (!is_driver_bank && holds(operand.name, "`(")) {
    expressions inputs;  // A symbol's place, which the linker fills in.
    const std::string first = operand.name.substr(0, operand.name.find('+'));
    if (is_register(first) && !is_zero_register(first)) inputs.push_back(code_.read(first, 32));
    return unmodelled(inputs);
  }

  integer offset = 4 * index;
  std::optional<expression> address;
  for (const std::string& part : split_at('+', operand.name)) {
    if (const std::optional<integer> number = sass_number(part)) {
      offset += *number;
    } else if (!is_zero_register(register_after(part, 0))) {
      address = address.value_or(0) + code_.read(part, 32);
    }
  }
  if (!address) {
    if (is_driver_bank && offset < parameters) {
      if (offset % 4 != 0) refuse();
      return driver_word(offset);
    }
    if (operand.bank == 4 && facts.builtins.count(offset) != 0) return facts.builtins.at(offset);
    return code_.read(launchfit::detail::text(
                          {"c ", static_cast<int>(operand.bank), " ", static_cast<int>(offset)}),
                      32);
  }

  // No source can index the driver's words, so an address that is not known lies beyond them.
  expression found = unmodelled({*address});
  if (is_driver_bank) {
    const expression unaligned = refusal(unknown_instruction(op.text).why);
    expressions table;
    for (integer at = 0; at < parameters; ++at)
      table.push_back(at % 4 == 0 ? driver_word(at) : unaligned);
    return lookup(*address + offset, 0, std::move(table), found);
  }
  for (const auto& [slot, function] : facts.builtins) {
    if (operand.bank == 4) found = lookup(*address + offset, slot, {expression(function)}, found);
  }
  return found;
}

expression sass_instruction::word(const sass_operand& operand, int index) {
  if (operand.is(kind::constant)) return constant_word(operand, index);
  if (operand.is(kind::register_))
    return is_zero_register(operand.name) ? 0 : code_.read(register_after(operand.name, index), 32);
  if (!operand.is(kind::number) && !operand.is(kind::label)) refuse();
  const std::optional<integer> number = sass_number(operand.name);
  if (!number || index != 0) return unmodelled();
  return *number & (power_of_two(32) - 1);
}

expression sass_instruction::predicate(const sass_operand& operand) {
  if (!operand.is(kind::predicate)) refuse();
  const expression holds_now = operand.name.back() == 'T' ? 1 : code_.read(operand.name, 1);
  return operand.is_inverted ? 1 - holds_now : holds_now;
}

void sass_instruction::add_inputs(const sass_operand& operand, int words, expressions& to) {
  if (operand.is(kind::predicate)) {
    to.push_back(predicate(operand));
  } else if (operand.is(kind::flags) && facts.is_maxwell()) {
    to.insert(to.end(), {carry(), flags()});
  } else if (operand.is(kind::address)) {
    to.insert(to.end(), operand.descriptor.begin(), operand.descriptor.end());
    for (const std::string& part : split_at('+', operand.name.substr(0, operand.name.find('`')))) {
      const sass_operand term = parse_operand(part);
      if (!term.suffix.empty() && !is_among(term.suffix, " 64 U32 ")) refuse();
      const int width = term.suffix == "64" || (op.has("E") && term.suffix != "U32") ? 2 : 1;
      for (int i = 0; i < width; ++i) to.push_back(word(term, i));
    }
  } else {
    for (int i = 0; i < words; ++i) to.push_back(word(operand, i));
  }
}

void sass_instruction::assign(const sass_operand& operand, const expression& result, int index) {
  if (operand.is(kind::predicate)) {
    if (operand.name.back() != 'T')
      made.assignments.push_back({code_.variable(operand.name, 1), result});
    return;
  }
  if (!operand.is(kind::register_) || (!operand.suffix.empty() && operand.suffix != "CC")) refuse();
  if (is_zero_register(operand.name)) return;
  const bool is_exact = result->what != expression::kind::unmodelled;
  made.assignments.push_back({code_.variable(register_after(operand.name, index), 32),
                              is_exact ? low_bits(result, 32) : result});
}

void sass_instruction::assign_flags(const expression& carry_out, const expressions& inputs) {
  made.assignments.push_back({code_.variable("carry", 2), carry_out});
  made.assignments.push_back({flags_variable(), unmodelled(inputs)});
}

}  // namespace cli::splitting
