// Translates machine code for the engine. It fails closed: an instruction must have one of the
// forms in sass_forms.cpp, or be one of the few that are checked here and in sass_flow.cpp.
#include "src/splitting/sass_reader.hpp"

#include "src/splitting/comparison.hpp"
#include "src/splitting/sass_flow.hpp"
#include "src/splitting/sass_forms.hpp"
#include "src/splitting/sass_integers.hpp"
#include "src/splitting/sass_textures.hpp"

namespace cli::splitting {
namespace {

using kind = sass_operand::kind;

/// They order or regroup a warp's threads, and change no value.
constexpr std::string_view scheduling =
    " BREAK BSSY BSYNC CGAERRBAR DEPBAR ENDCOLLECTIVE ERRBAR NOP YIELD ";

/// The flags after a subtraction of equals, as only the search for waiting loops sees them.
constexpr integer flags_of_equals = 7;

expressions sources_of(sass_instruction& step, const sass_form& form) {
  const opcode& op = step.op;
  expressions inputs;
  for (std::size_t i = 0; i < form.roles.size(); ++i) {
    // The short forms of FMA add to their result.
    if (!form.roles[i].is_result || op.is_any(" FFMA32I HFMA2_32I "))
      step.add_inputs(step.at(i), form.roles[i].words, inputs);
  }
  if (step.facts.is_maxwell() && (op.has("X") || op.has("XLO") || op.has("XMED") || op.has("XHI")))
    inputs.insert(inputs.end(), {step.carry(), step.flags()});
  const bool is_equality = op.is_any(" ISETP UISETP ") && op.has_only(" EQ NE U32 AND OR XOR ");
  if (is_equality && is_among(step.at(3).name, " RZ URZ ")) inputs[0] = zero_test(inputs[0]);
  return inputs;
}

void assign_results(sass_instruction& step, const sass_form& form, const expressions& inputs) {
  const expression result = unmodelled(inputs);
  for (std::size_t i = 0; i < form.roles.size() && form.roles[i].is_result; ++i) {
    const sass_operand& operand = step.at(i);
    if (operand.suffix == "CC") step.assign_flags(result, inputs);
    if (operand.is(kind::register_) && (step.op.has("MRG_H0") || step.op.has("MRG_H1"))) {
      // The other half stays as it was.
      const expression old = step.word(operand);
      step.assign(operand, step.op.has("MRG_H0")
                               ? low_bits(result, 16) + ((old >> 16) << 16)
                               : low_bits(old, 16) + (low_bits(result, 16) << 16));
      continue;
    }
    for (int word = 0; word < form.roles[i].words; ++word) step.assign(operand, result, word);
  }
}

access access_of(const opcode& op, sass_class does) {
  if (does == sass_class::ordering) return access::fence;
  if (does == sass_class::store) return access::store;
  if (does == sass_class::atomic) return op.has("CAS") ? access::compare_and_swap : access::atomic;
  if (does != sass_class::load) return access::none;
  if (op.name == "LDL") return access::private_load;
  return op.has("STRONG") || op.has("MMIO") || op.has("CV") || op.has("CG") ? access::coherent_load
         : op.has("CONSTANT") || op.has("CI")                               ? access::private_load
                                                                            : access::load;
}

/// Memory or other lanes see its sources. Each warp keeps its threads, so the answer is the same.
void translate_effect(sass_instruction& step, const sass_form& form) {
  const opcode& op = step.op;
  instruction& made = step.made;
  made.memory = access_of(op, form.what);
  made.involves_warp = form.what == sass_class::across_lanes;
  const int stored_bits = op.has("U8") || op.has("S8")     ? 8
                          : op.has("U16") || op.has("S16") ? 16
                                                           : 0;
  for (std::size_t i = 0; i < form.roles.size(); ++i) {
    const sass_operand& operand = step.at(i);
    if (form.roles[i].is_result) continue;
    if (operand.is(kind::address)) {
      step.add_inputs(operand, 1, made.address);
      if (op.has("CAS")) step.add_inputs(step.at(i + 1), form.roles[i + 1].words, made.expected);
    } else if (stored_bits != 0 && operand.is(kind::register_) && operand.suffix.empty()) {
      made.observed.push_back(low_bits(step.word(operand), stored_bits));
    } else {
      step.add_inputs(operand, form.roles[i].words, made.observed);
    }
  }
  made.observed.insert(made.observed.end(), made.address.begin(), made.address.end());
  made.observed.emplace_back(0);  // So that its guard counts, even with no input.
  assign_results(step, form, {});
}

bool is_bare(const sass_operand& operand) {
  return !operand.is_negated && !operand.is_inverted && !operand.is_absolute &&
         operand.suffix.empty();
}

/// A comparison of 64 bits takes two instructions. From sm_70 on the first leaves a predicate for
/// .EX, and before that it subtracts, and leaves the flags for .X.
void note_comparison(sass_instruction& step, const sass_form& form) {
  const opcode& op = step.op;
  if (op.text == "IADD" && step.at(0).suffix == "CC" &&
      step.at(1).is_negated != step.at(2).is_negated) {
    step.made.compare(step.flags_variable(), if_equal(step.word(step.at(1)), step.word(step.at(2)),
                                                      flags_of_equals, unmodelled()));
  }
  if (!op.is_any(" ISETP FSETP DSETP ") || op.modifiers.empty() || !is_bare(step.at(2)) ||
      !is_bare(step.at(3)))
    return;
  expression truth = op.has("EX") ? step.predicate(step.at(5)) : truth_for_equals(op.modifiers[0]);
  if (op.has("X")) truth = if_equal(step.flags(), flags_of_equals, truth);
  for (int word = 0; word < form.roles[2].words; ++word)
    truth = if_equal(step.word(step.at(2), word), step.word(step.at(3), word), truth);
  step.made.compare(step.variable_of(step.at(0)), joined(op.has("AND")  ? "AND"
                                                         : op.has("OR") ? "OR"
                                                                        : "",
                                                         truth, step.predicate(step.at(4))));
}

void translate_listed(sass_instruction& step, const sass_form& form) {
  if (form.what != sass_class::compute) {
    translate_effect(step, form);
    return;
  }
  if (!translate_exactly(step)) assign_results(step, form, sources_of(step, form));
  note_comparison(step, form);
}

void translate_constant_load(sass_instruction& step) {
  if (!step.op.has_only(" 64 128 U8 S8 U16 S16 ") || step.operands.size() != 2 ||
      !step.at(1).is(kind::constant))
    step.refuse();
  const bool is_narrow = !step.op.has_only(" 64 128 ");
  const int words = step.op.has("128") ? 4 : step.op.has("64") ? 2 : 1;
  for (int word = 0; word < words; ++word) {
    const expression loaded = step.word(step.at(1), word);
    step.assign(step.at(0), is_narrow ? unmodelled({loaded}) : loaded, word);
  }
}

void translate_special_register(sass_instruction& step) {
  if (!step.op.has_only(" 32 ") || step.operands.size() != 2) step.refuse();
  const sass_operand& source = step.at(1);
  const bool is_pair = step.op.text == "CS2R" && !step.facts.is_maxwell();
  if (source.name == "SRZ") {
    for (int word = 0; word < (is_pair ? 2 : 1); ++word) step.assign(step.at(0), 0, word);
  } else if (!is_pair && is_among(source.name, " SR_TID SR_CTAID ") &&
             is_among(source.suffix, " X Y Z ")) {
    const place which = source.name == "SR_TID" ? place::thread_index : place::block_index;
    step.assign(step.at(0), read_place(which, source.suffix[0] - 'X'));
  } else if (!is_pair &&
             matches_any(source.name, {"SR_LANEID", "SR_LMEMHIOFF", "SR_@(EQ|LT|LE|GT|GE)MASK"})) {
    step.assign(step.at(0), unmodelled());
    step.made.involves_warp = source.name != "SR_LMEMHIOFF";
  } else if (is_among(source.name, " SR_CgaCtaId SR_SWINHI SR_SWINLO ")) {
    throw not_splittable(split_obstacle::shared_memory);
  } else if (source.name == "SR_VIRTID") {
    throw not_splittable(split_obstacle::warp_number);
  } else {
    throw because_of(split_obstacle::special_register, source.name);
  }
}

/// P2R d, PR, rest, mask packs predicates into a register, and R2P PR, source, mask unpacks them.
/// Before sm_70 they also save and restore the flags, with CC in place of PR.
void translate_predicate_bits(sass_instruction& step) {
  const bool packs = step.op.name == "P2R";
  const std::optional<integer> mask = sass_number(step.at(packs ? 3 : 2).name);
  const sass_operand& bits = step.at(packs ? 1 : 0);
  const bool are_flags = bits.is(kind::flags) && step.facts.is_maxwell();
  if (!mask || (bits.name != "PR" && !are_flags) || step.operands.size() != (packs ? 4U : 3U) ||
      !step.op.has_only(" B0 B1 B2 B3 "))
    step.refuse();
  expressions inputs{step.word(step.at(packs ? 2 : 1))};
  constexpr integer all_flags = 0xF;
  if (are_flags && (packs || (*mask & all_flags) != all_flags)) step.add_inputs(bits, 1, inputs);
  if (are_flags && !packs) step.assign_flags(unmodelled(inputs), inputs);
  for (int bit = 0; bit < 7 && !are_flags; ++bit) {
    sass_operand each;
    each.what = kind::predicate;
    each.name = "P" + std::to_string(bit);
    if ((*mask >> bit) % 2 == 0) continue;
    if (packs) inputs.push_back(step.predicate(each));
    if (!packs) step.assign(each, unmodelled(inputs));
  }
  if (packs) step.assign(step.at(0), unmodelled(inputs));
}

/// It saves or restores the barriers at which a warp's threads meet again.
void translate_barrier_move(sass_instruction& step) {
  const bool saves = step.at(0).is(kind::register_);
  if (!step.op.has_only(" 32 CLEAR ") || !step.op.has("32") || step.operands.size() != 2 ||
      !matches_any(step.at(saves ? 1 : 0).name, {"B[0-9]*"}))
    step.refuse();
  if (saves) step.assign(step.at(0), unmodelled());
}

void translate(sass_instruction& step) {
  const opcode& op = step.op;
  if (op.is_any(" BAR B2R R2B ")) throw not_splittable(split_obstacle::barrier);
  if (op.is_any(" LDS STS ATOMS LDSM STSM LDGSTS "))
    throw not_splittable(split_obstacle::shared_memory);
  if (op.has("CTA") || op.has("SM")) throw not_splittable(split_obstacle::block_scope);
  // Where the warp has not diverged, a NOP is all that is left of __syncwarp.
  step.made.involves_warp = op.is_any(" NOP WARPSYNC ");
  if (op.is_any(scheduling) && op.has_only(" LE RECONVERGENT RELIABLE ")) return;
  step.read_operands();

  if (const std::optional<sass_form> form =
          op.is_any(" TEX TEXS TLD TLDS ") ? form_of_texture_fetch(step) : form_of(step)) {
    translate_listed(step, *form);
  } else if (op.is_any(" LDC ULDC LDCU ")) {
    translate_constant_load(step);
  } else if (op.is_any(" S2R S2UR CS2R ")) {
    translate_special_register(step);
  } else if (op.is_any(" P2R R2P ")) {
    translate_predicate_bits(step);
  } else if (op.name == "BMOV") {
    translate_barrier_move(step);
  } else if (op.text == "QSPC.E.S" && step.is_predicate(0) && step.at(1).name == "RZ") {
    // No pointer leads to shared memory, since making one is refused.
    step.assign(step.at(0), 0);
  } else if (!translate_flow(step)) {
    step.refuse();
  }
}

}  // namespace

program read_sass_kernel(const sass_listing& listing, const sass_facts& facts,
                         const std::string& symbol) {
  program kernel;
  kernel.add([&](instruction& made) {
    made.then = flow::jump;
    made.targets = {symbol};
  });
  add_builtins(kernel);
  for (std::size_t at = 0; at < kernel.code.size(); ++at) {
    const std::vector<std::string> targets = kernel.code[at].targets;
    for (const std::string& label : targets) {
      if (kernel.labels.count(label) != 0 || listing.section_of_label.count(label) == 0) continue;
      const sass_listing::section& section = listing.sections[listing.section_of_label.at(label)];
      for (const auto& [name, index] : section.labels)
        kernel.labels[name] = kernel.code.size() + index;
      for (const std::string& line : section.instructions) {
        kernel.add([&](instruction& made) {
          sass_instruction step(facts, kernel, made, line);
          translate(step);
        });
      }
      kernel.end_function();
    }
  }
  return kernel;
}

}  // namespace cli::splitting
