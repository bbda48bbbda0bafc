#include "src/splitting/sass_integers.hpp"

#include <cmath>

namespace cli::splitting {
namespace {

using kind = sass_operand::kind;

constexpr integer all_ones = power_of_two(32) - 1;

/// An instruction as `result, carries out, sources, carries in`. Before sm_70 the carry is a flag,
/// which `.CC` sets and `.X` reads.
class integer_instruction {
 public:
  explicit integer_instruction(sass_instruction& step)
      : step_(step), op_(step.op), is_maxwell_(step.facts.is_maxwell()) {
    // The uniform datapath has the same instructions.
    name_ = op_.name.substr(starts_with(op_.name, "U") ? 1 : 0);
    const bool may_start_with_predicate =
        (is_maxwell_ && name_ == "LEA") || is_among(name_, " LOP LOP3 ");
    result_ = may_start_with_predicate && step.is_predicate(0) ? 1 : 0;
    for (std::size_t i = result_ + 1; i < step.operands.size(); ++i) {
      auto& list = !step.is_predicate(i) ? sources_ : sources_.empty() ? carries_out_ : carries_in_;
      list.push_back(step.operands[i]);
    }
    // From sm_100 on, a listing also shows the carries that are thrown away.
    while (!carries_out_.empty() && is_among(carries_out_.back().name, " PT UPT "))
      carries_out_.pop_back();
  }

  bool translate() {
    if (step_.operands.size() <= result_ || !step_.at(result_).is(kind::register_)) return false;
    const auto is_plain = [&](const sass_operand& source) {
      const bool takes_halves = name_ == "XMAD" || name_ == "IADD3";
      return !source.is_absolute && !(source.is_negated && source.is_inverted) &&
             (source.suffix.empty() || (takes_halves && is_among(source.suffix, " H0 H1 ")));
    };
    if (!std::all_of(sources_.begin(), sources_.end(), is_plain)) return false;

    if (op_.has("64")) return move_or_add_pairs();
    if (name_ == "HFMA2") return load_halves();
    if (is_among(name_, " IADD IADD3 IADD32I VIADD ")) return add();
    if (is_among(name_, " LEA ISCADD ISCADD32I ")) return shift_and_add();
    if (is_among(name_, " IMAD IMAD32I ") && !is_maxwell_) return multiply_and_add();
    if (!carries_out_.empty() || sets_flags()) return false;
    const std::optional<expression> result = without_carry();
    if (!result) return false;
    // Logic also says whether its result is 0.
    if (result_ == 1) step_.assign(step_.at(0), unmodelled({zero_test(*result), carry_in()}));
    step_.assign(step_.at(result_), *result);
    return true;
  }

 private:
  bool sets_flags() const { return step_.at(result_).suffix == "CC"; }
  bool is_bare(std::size_t i) const { return !sources_[i].is_negated && !sources_[i].is_inverted; }

  expression bits(std::size_t i) {
    const expression whole = step_.word(sources_[i]);
    const std::string& half = sources_[i].suffix;
    return half.empty() ? whole : half == "H1" ? whole >> 16 : low_bits(whole, 16);
  }

  /// As the adder takes it: -a is ~a + 1, where a carry in takes the place of the 1.
  expression addend(std::size_t i, const expression& magnitude, integer ones = all_ones) {
    if (is_bare(i)) return magnitude;
    const bool adds_one = sources_[i].is_negated && !op_.has("X");
    return ones - magnitude + (adds_one ? 1 : 0);
  }
  expression addend(std::size_t i) { return addend(i, bits(i)); }

  expression carry_in() {
    expression sum = is_maxwell_ && op_.has("X") ? step_.carry() : 0;
    for (const sass_operand& each : carries_in_) sum = sum + step_.predicate(each);
    return sum;
  }

  std::optional<int> shift_in(std::size_t i) const {
    if (i == sources_.size() && is_maxwell_) return 0;
    const std::optional<integer> count =
        i < sources_.size() ? sass_number(sources_[i].name) : std::nullopt;
    if (!count || !sources_[i].is(kind::number) || *count < 0 || *count > 31) return {};
    return static_cast<int>(*count);
  }

  expressions inputs() {
    expressions addends{carry_in()};
    for (const sass_operand& each : sources_) step_.add_inputs(each, 1, addends);
    if (is_maxwell_ && op_.has("X")) addends.push_back(step_.flags());
    return addends;
  }

  /// Three addends can carry 2. How two predicates share that is not documented, but they are
  /// always added together, and then the unknown share cancels.
  bool finish_sum(const expression& sum, bool may_carry_two) {
    const expression carry = sum >> 32;
    const expression share = may_carry_two ? low_bits(unmodelled(inputs()), 1) : 0;
    if (carries_out_.size() > (may_carry_two ? 2U : 1U)) return false;
    if (!carries_out_.empty()) step_.assign(carries_out_[0], carry - share);
    if (carries_out_.size() == 2) step_.assign(carries_out_[1], share);
    if (sets_flags()) step_.assign_flags(carry, inputs());
    // LEA's predicate says that the address is not in shared memory, to which no pointer leads.
    if (result_ == 1) step_.assign(step_.at(0), 1);
    step_.assign(step_.at(result_), sum);
    return true;
  }

  bool add() {
    if (sources_.size() != (name_ == "IADD3" ? 3U : 2U) || !op_.has_only(" X RS ")) return false;
    if (op_.has("RS") && (sources_.size() != 3 || !is_bare(0) || !is_bare(1) || sets_flags()))
      return false;
    expression sum = addend(0) + addend(1);
    if (op_.has("RS")) sum = sum >> 16;
    if (sources_.size() == 3) sum = sum + addend(2);
    const auto is_used = [](const sass_operand& each) {
      return each.is_negated || each.is_inverted || !is_among(each.name, " RZ URZ ");
    };
    const bool has_three = std::count_if(sources_.begin(), sources_.end(), is_used) == 3;
    return finish_sum(sum + carry_in(), has_three || carries_out_.size() == 2);
  }

  /// From sm_100 on.
  bool move_or_add_pairs() {
    if (!is_among(name_, " MOV IADD IADD3 ") || !op_.has_only(" 64 ") || !carries_in_.empty() ||
        !carries_out_.empty())
      return false;
    expression sum = 0;
    for (std::size_t i = 0; i < sources_.size(); ++i) {
      const std::optional<integer> number = sass_number(sources_[i].name);
      const expression pair = sources_[i].is(kind::number) && number
                                  ? *number
                                  : bits(i) + (step_.word(sources_[i], 1) << 32);
      sum = sum + addend(i, pair, power_of_two(64) - 1);
    }
    step_.assign(step_.at(0), sum);
    step_.assign(step_.at(0), sum >> 32, 1);
    return true;
  }

  /// HFMA2 d, -RZ, RZ, high, low is how compilers load a constant when the integer unit is busy.
  bool load_halves() {
    if (!op_.has_only(" MMA ") || sources_.size() != 4 || sources_[0].name != "RZ" ||
        !sources_[0].is_negated || sources_[1].name != "RZ" || !is_bare(1))
      return false;
    // A half below 2^-13 is its bits times 2^-24. Larger constants need not be known.
    const double low = std::ldexp(std::strtod(sources_[3].name.c_str(), nullptr), 24);
    if (sources_[2].name != "0" || !matches_any(sources_[3].name, {"[0-9]*"}) || low >= 2048)
      return false;
    step_.assign(step_.at(0), std::lround(low));
    return true;
  }

  /// LEA d, a, b, shift; or LEA.HI d, a, b, high, shift, which adds the upper word of high:a.
  bool shift_and_add() {
    const bool has_high = op_.has("HI") && !op_.has("SX32");
    const std::size_t values = has_high ? 3 : 2;
    const std::optional<int> shift = shift_in(values);
    if (!shift || sources_.size() > values + 1 || !op_.has_only(" HI X SX32 ")) return false;
    if (has_high && !is_bare(2)) return false;
    expression shifted = op_.has("SX32") ? as_signed(bits(0), 32) : bits(0);
    if (has_high) shifted = shifted + (bits(2) << 32);
    shifted = low_bits(op_.has("HI") ? (shifted << *shift) >> 32 : shifted << *shift, 32);
    return finish_sum(addend(0, shifted) + addend(1) + carry_in(), false);
  }

  /// .WIDE and .HI add a pair of registers to the whole product.
  bool multiply_and_add() {
    if (sources_.size() != 3 || !op_.has_only(" MOV IADD SHL U32 X WIDE HI ")) return false;
    if (!is_bare(0) || !is_bare(1) || carries_out_.size() > 1) return false;
    if (!op_.has("WIDE") && !op_.has("HI")) {
      if (!carries_out_.empty()) return false;
      step_.assign(step_.at(0), bits(0) * bits(1) + addend(2) + carry_in());
      return true;
    }
    if (!op_.has("U32") && !carries_out_.empty()) return false;
    if (op_.has("HI") && op_.has("X")) return false;
    const auto factor = [&](std::size_t i) {
      return op_.has("U32") ? bits(i) : as_signed(bits(i), 32);
    };
    const expression pair = bits(2) + (step_.word(sources_[2], 1) << 32);
    const expression sum =
        factor(0) * factor(1) + addend(2, pair, power_of_two(64) - 1) + carry_in();
    if (op_.has("WIDE")) step_.assign(step_.at(0), sum);
    step_.assign(step_.at(0), sum >> 32, op_.has("WIDE") ? 1 : 0);
    if (!carries_out_.empty()) step_.assign(carries_out_[0], sum >> 64);
    return true;
  }

  /// Multiplies halves of 16 bits. Three make a product of 32 bits, and five its upper word.
  std::optional<expression> multiply_halves() {
    if (sources_.size() != 3 || !op_.has_only(" PSL MRG CBCC CHI CLO ")) return {};
    const auto half = [&](std::size_t i) { return low_bits(bits(i), 16); };
    const expression second = step_.word(sources_[1]);
    expression product = half(0) * half(1);
    if (op_.has("PSL")) product = product << 16;
    expression third = op_.has("CHI") ? bits(2) >> 16 : op_.has("CLO") ? half(2) : bits(2);
    if (op_.has("CBCC")) third = third + (second << 16);
    return op_.has("MRG") ? low_bits(product + third, 16) + (second << 16) : product + third;
  }

  /// SHF d, low, shift, high. Before sm_70 a left shift gives the upper word without saying so.
  std::optional<expression> funnel_shift() {
    const std::optional<int> shift = shift_in(1);
    if (sources_.size() != 3 || !shift || !op_.has_only(" L R HI U32 S32 U64 S64 W ")) return {};
    if (op_.has("L") == op_.has("R") || (is_maxwell_ && op_.has("HI"))) return {};
    const expression high = op_.has("S32") || op_.has("S64") ? as_signed(bits(2), 32) : bits(2);
    const expression both = bits(0) + (high << 32);
    const expression shifted = op_.has("L") ? both << *shift : both >> *shift;
    return op_.has("HI") || (is_maxwell_ && op_.has("L")) ? shifted >> 32 : shifted;
  }

  /// Code on 16-bit values leaves stale data in a register's other half, and never reads it.
  std::optional<expression> with_half_replaced() {
    const std::optional<integer> selector = sass_number(sources_[1].name);
    if (!selector || !sources_[1].is(kind::number)) return {};
    const expression halves[] = {low_bits(bits(0), 16), bits(0) >> 16, low_bits(bits(2), 16),
                                 bits(2) >> 16};
    if (name_ == "BFI") {
      // The selector is the field's length and its place.
      if (*selector == 0x1000) return halves[0] + (halves[3] << 16);
      return *selector == 0x1010 ? std::optional(halves[2] + (halves[0] << 16)) : std::nullopt;
    }
    // Each digit picks one of the eight bytes.
    const auto half = [&](integer digits) {
      const auto index = static_cast<std::size_t>(digits % 16 / 2);
      const bool is_whole = index < 4 && digits == 0x10 + 0x22 * static_cast<integer>(index);
      return is_whole ? halves[index] : low_bits(unmodelled({bits(0), bits(2)}), 16);
    };
    return half(*selector & 0xFF) + (half(*selector >> 8 & 0xFF) << 16);
  }

  std::optional<expression> mask_of(std::size_t value, std::size_t mask) {
    const std::optional<integer> number = sass_number(sources_[mask].name);
    if (!number || !sources_[mask].is(kind::number)) return {};
    return masked(bits(value), *number & all_ones);
  }

  std::optional<expression> logic() {
    if (sources_.size() == 2 && op_.has_only(" AND OR Z NZ ")) {
      if (op_.has("AND")) return mask_of(0, 1);
      if (op_.has("OR")) return bits(0) | bits(1);
    }
    if (name_ != "LOP3" || !op_.has_only(" LUT Z NZ ") || sources_.size() != 4) return {};
    // The table is the function's value for 0xF0, 0xCC and 0xAA.
    if (sources_[3].name == "0x33") return all_ones - bits(1);
    if (sources_[3].name == "0xfc") return bits(0) | bits(1);
    return sources_[3].name == "0xc0" ? mask_of(0, 1) : std::nullopt;
  }

  std::optional<expression> without_carry() {
    const std::size_t count = sources_.size();
    if (op_.text == "LOP.PASS_B" && count == 2 && !sources_[1].is_negated) return addend(1);
    for (std::size_t i = 0; i < count; ++i) {
      if (!is_bare(i)) return {};
    }
    if (is_among(name_, " LOP LOP32I LOP3 ")) return logic();
    if (!carries_in_.empty()) return {};
    if (name_ == "XMAD") return multiply_halves();
    if (name_ == "SHF") return funnel_shift();
    if (op_.text == "PRMT" || op_.text == "BFI") return with_half_replaced();
    if (is_among(op_.text, " MOV MOV32I UMOV ") && count == 1) return bits(0);
    if (is_among(name_, " IMUL IMUL32I ") && count == 2 && op_.has_only(" U32 S32 "))
      return bits(0) * bits(1);
    if (name_ == "IMAD" && count == 3 && op_.has_only(" U32 S32 "))
      return bits(0) * bits(1) + bits(2);
    if (op_.text == "IMUL.U32.U32.HI" && count == 2) return bits(0) * bits(1) >> 32;

    const std::optional<int> shift = count == 2 ? shift_in(1) : std::nullopt;
    if (shift && op_.text == "SHL") return bits(0) << *shift;
    if (shift && op_.text == "SHR.U32") return bits(0) >> *shift;
    if (shift && op_.text == "SHR") return as_signed(bits(0), 32) >> *shift;
    return {};
  }

  sass_instruction& step_;
  const opcode& op_;
  bool is_maxwell_;
  std::string name_;
  std::size_t result_ = 0;
  std::vector<sass_operand> carries_out_;
  std::vector<sass_operand> sources_;
  std::vector<sass_operand> carries_in_;
};

}  // namespace

bool translate_exactly(sass_instruction& step) { return integer_instruction(step).translate(); }

}  // namespace cli::splitting
